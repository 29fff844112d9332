"""The frame that feedback and the report share: one file, no script, nothing to fetch."""

import re
from functools import cache
from importlib.resources import files

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup, escape

GENERATOR = '<meta name="generator" content="ensembles-and-clusters">'


@cache
def page_template(package: str) -> Template:
    """Load `templates/page.html` of a package, styled by the `page.css` beside it."""
    folders = [files(name) / "templates" for name in ("autograder.safe_html", package)]
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(package), PackageLoader("autograder.safe_html")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters.update(points=points, duration=duration, counted=counted, commands=commands)
    styles = "".join((folder / "page.css").read_text(encoding="utf-8") for folder in folders)
    return environment.get_template("page.html", globals={"styles": styles, "generator": GENERATOR})


def render_page(package: str, **fields: object) -> bytes:
    return page_template(package).render(**fields).encode(errors="replace")


def commands(text: str) -> Markup:
    """Escape a message, and set what it has in backticks as code."""
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", str(escape(text))))


def points(score: float) -> str:
    return f"{score:.2f}".rstrip("0").rstrip(".")


def counted(count: float, noun: str) -> str:
    return f"{points(count)} {noun}{'' if count == 1 else 's'}"


def duration(seconds: float) -> str:
    """Say a length of time in at most two units, as in "1 day 3 hours"."""
    if seconds < 60:
        return f"{seconds:.2g} s"
    minutes, rest = divmod(int(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    parts = {"day": hours // 24, "hour": hours % 24, "minute": minutes, "second": rest}
    return " ".join([counted(count, unit) for unit, count in parts.items() if count][:2])
