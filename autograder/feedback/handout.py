"""What the students were given: it names the questions, and shows what was never hidden."""

import json
import re
from dataclasses import dataclass, field

from autograder.safe_html.notebook import nbgrader_fields
from autograder.safe_html.outputs import as_text
from autograder.store.course import Course

_SECTION_HEADING = re.compile(r"^#{2,6} +(.+)", re.MULTILINE)
_DECORATION = re.compile(r"[`*$]|\([\d.]+ (?:point|mark|pt)s?\)")


@dataclass(frozen=True)
class Handout:
    """Both are by `grade_id`, and empty for a notebook that is not in `release/`."""

    titles: dict[str, str] = field(default_factory=dict)
    """The section heading that a cell stands under."""
    tests: dict[str, str] = field(default_factory=dict)


def read_handout(course: Course, assignment: str, notebook: str) -> Handout:
    handout, title = Handout(), ""
    path = course.folder("release", assignment) / f"{notebook}.ipynb"
    for cell in json.loads(path.read_bytes())["cells"] if path.exists() else []:
        source, fields = as_text(cell["source"]), nbgrader_fields(cell)
        if cell["cell_type"] == "markdown" and (headings := _SECTION_HEADING.findall(source)):
            title = _DECORATION.sub("", headings[-1]).strip(" #")
        if name := fields.get("grade_id"):
            handout.titles[name] = title
            if cell["cell_type"] == "code" and fields.get("grade") and not fields.get("solution"):
                handout.tests[name] = source
    return handout
