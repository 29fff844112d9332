"""TeX as MathML, which browsers draw with no script."""

import html
import re
from functools import lru_cache
from xml.etree.ElementTree import tostring

import nh3
from latex2mathml.converter import convert_to_element

MAX_CHARACTERS = 5_000

_FORMULA = re.compile(r'<span class="math">([^<]*)</span>')
# A few macros can expand to gigabytes.
_DEFINITION = re.compile(r"\\(?:def|newcommand|newenvironment|DeclareMathOperator)(?![A-Za-z])")
# Common spellings that latex2mathml draws wrongly, and equivalents that it draws well.
_REWRITES = {
    r"(\\(?:begin|end))\{(?:aligned|eqnarray|gather|gathered|multline)\*?\}": r"\1{align*}",
    r"(\\math(?:bb|bf|cal|frak|scr))\s+([A-Za-z0-9])": r"\1{\2}",
    r"\\arg(?![A-Za-z])": r"\\operatorname{arg}",
    r"(\\(?:log|ln|exp|sin|cos|tan))\s+(?=[A-Za-z\\])": r"\1\\,",
}
_TAGS = """math menclose merror mfrac mi mmultiscripts mn mo mover mpadded mphantom mprescripts
    mroot mrow mspace msqrt mstyle msub msubsup msup mtable mtd mtext mtr munder munderover"""
_ATTRIBUTES = """accent accentunder columnalign display displaystyle fence form largeop
    linethickness lspace mathcolor mathvariant maxsize minsize movablelimits notation rspace
    scriptlevel stretchy width"""
_CLEANER = nh3.Cleaner(tags=set(_TAGS.split()), attributes={"*": set(_ATTRIBUTES.split())})


def typeset(safe_html: str) -> str:
    """Draw the formulas that `render_markdown` marked. Those that cannot be drawn stay as TeX."""
    return _FORMULA.sub(lambda match: _mathml(html.unescape(match[1])) or match[0], safe_html)


@lru_cache(maxsize=1024)
def _mathml(formula: str) -> str | None:
    if len(formula) > MAX_CHARACTERS or _DEFINITION.search(formula):
        return None
    display = "block" if formula.startswith(("$$", "\\")) else "inline"
    tex = formula.strip("$")
    for spelling, equivalent in _REWRITES.items():
        tex = re.sub(spelling, equivalent, tex)
    try:
        tree = convert_to_element(tex, display=display)
        for element in tree.iter():
            element.text = element.text and html.unescape(element.text)
        return _CLEANER.clean(tostring(tree, encoding="unicode"))
    except Exception:  # latex2mathml's errors have no common base.
        return None
