"""The frame that feedback and the report share: one file, no script, nothing to fetch."""

import re
from functools import cache
from importlib.resources import files

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup, escape

from autograder.base.wording import counted, duration, points

GENERATOR = '<meta name="generator" content="ensembles-and-clusters">'


@cache
def templates_of(package: str) -> Environment:
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(package), PackageLoader("autograder.safe_html")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters.update(points=points, duration=duration, counted=counted, commands=commands)
    return environment


@cache
def page_template(package: str, name: str) -> Template:
    """Load `templates/NAME.html` of a package, styled by the `NAME.css` beside it."""
    sheets = [files(__package__) / "templates/page.css", files(package) / f"templates/{name}.css"]
    styles = "".join(sheet.read_text(encoding="utf-8") for sheet in sheets)
    return templates_of(package).get_template(
        f"{name}.html", globals={"styles": styles, "generator": GENERATOR}
    )


def render_page(package: str, name: str, /, **fields: object) -> bytes:
    return page_template(package, name).render(**fields).encode(errors="replace")


def commands(text: str) -> Markup:
    """Escape a message, and set what it has in backticks as code."""
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", str(escape(text))))
