"""Feedback as a notebook, for an LMS that returns it under the name of the student's own file."""

import html
import json
import re
from collections.abc import Iterator

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell, new_notebook

from autograder.base.wording import points
from autograder.feedback.parts import points_of_part
from autograder.feedback.words import lead, result_of
from autograder.safe_html.cells import HAS_HIDDEN_PART
from autograder.safe_html.notebook import nbgrader_fields
from autograder.store.standing import Grade, Standing

MARKUP = re.compile(r"[\\`*_\[\]|#~$]")


def feedback_notebook(standing: Standing, name: str, work: NotebookNode | None) -> bytes:
    """`work` is the student's view of the graded notebook, which holds nothing hidden."""
    grades = {grade.key: grade for grade in standing.grades if grade.notebook == name}
    cells = [new_markdown_cell("\n\n".join(_summary(standing, name, list(grades.values()))))]
    for cell in work.cells if work else []:
        key = f"{name}/{nbgrader_fields(cell).get('grade_id')}"
        remarks = list(_remarks(standing, key, grades.get(key)))
        if cell.metadata.get(HAS_HIDDEN_PART):
            remarks.append("*Hidden tests ran here too. Neither they nor the output are shown.*")
        # Without nbgrader's metadata it cannot be taken for a submission.
        cells.append({**cell, "metadata": {}})
        if remarks:
            cells.append(new_markdown_cell("> " + "\n\n".join(remarks).replace("\n", "\n> ")))
    kernel = work.get("metadata", {}).get("kernelspec") if work else None
    notebook = new_notebook(metadata={"kernelspec": kernel} if kernel else {})
    notebook.cells = [{**cell, "id": f"cell-{number}"} for number, cell in enumerate(cells)]
    return json.dumps(notebook, ensure_ascii=False).encode(errors="replace")


def _summary(standing: Standing, name: str, grades: list[Grade]) -> Iterator[str]:
    yield f"# Feedback on {_plain(name)} for {_plain(standing.name or standing.student)}"
    if standing.score is not None:
        so_far = "" if standing.is_final else " so far"
        yield f"**{points(standing.score)} / {points(standing.max_score)} points{so_far}**"
    for _, stressed, rest in lead(standing):
        yield f"**{stressed}** {rest}" if stressed else _plain(rest)
    if standing.given and standing.given.comment:
        yield standing.given.comment
    if standing.is_scored and grades:
        rows = (
            f"| {_plain(standing.titles.get(g.key, g.name))} | {result_of(g)} | {_score(g)} |"
            for g in grades
        )
        yield "\n".join(["| Question | Result | Points |", "|---|---|--:|", *rows])
    yield from (_plain(standing.told(note)) for note in standing.weighing("repair"))


def _remarks(standing: Standing, key: str, grade: Grade | None) -> Iterator[str]:
    if grade:
        yield f"**{result_of(grade)}: {_score(grade)}**"
        for part in grade.verdict.parts:
            yield f"- **{points_of_part(part)}** {_plain(part.name)}. {_plain(part.message)}"
        if (
            not grade.verdict.parts
            and grade.verdict.message
            and (grade.score or 0) < grade.max_score
        ):
            yield _plain(grade.verdict.message)
    if comment := standing.comments.get(key):
        yield comment


def _score(grade: Grade) -> str:
    return f"{'–' if grade.score is None else points(grade.score)} / {points(grade.max_score)}"


def _plain(text: str) -> str:
    """Keep Markdown, HTML and maths from reading anything into the text."""
    return html.escape(MARKUP.sub(r"\\\g<0>", text), quote=False)
