import shutil
from datetime import datetime

import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_markdown_cell
from nbgrader.exchange.default import ExchangeReleaseFeedback
from nbgrader.utils import notebook_hash
from typer.testing import CliRunner

from autograder.cli import app
from autograder.feedback import write_feedback
from autograder.notes import Verdict
from autograder.safe_html.cells import show_markdown
from autograder.store.decisions import deciding
from autograder.store.records import submission_digest
from autograder.store.standing import GivenScore
from tests.support.graded_course import (
    PIXEL,
    GradedCourse,
    master,
    printing,
    showing,
    visible_text,
)


def fresh_page(graded, student="ada", notebook="p1"):
    write_feedback(graded.course, "ps1")
    return graded.page(student, notebook).read_text(encoding="utf-8")


def test_a_page_gives_the_score_the_hints_and_the_comments(graded):
    graded.hand_in("ada", score=0, name="Ada <L>")
    hint = "You returned <class 'int'>. Divide by `len(xs)`."
    graded.record(
        "ada",
        verdicts={"p1/test_mean": Verdict(0, hint, "for staff")},
        flags=["Looks copied."],
        repairs=["Restored test_open."],
    )
    graded.mark("ada", "essay", 2.5, "Good, **but** why?")
    graded.mark("ada", "mean", comment="Tidy.")
    html = fresh_page(graded)
    rows = BeautifulSoup(html, "html.parser").select(".questions tbody")
    assert [" ".join(row.get_text(" ").split()) for row in rows] == [
        "The mean mean Comment Tidy.",
        "The mean test_mean ✗ Failed 0 / 4 You returned <class 'int'>. Divide by len(xs) .",
        "The mean test_open ✓ Passed 1 / 1",
        "Discussion essay Part marks 2.5 / 3 Comment Good, but why?",
        "Discussion plot Awaits marking – / 2",
    ]
    text = visible_text(html)
    assert "Ada <L> (ada) 3.5 / 10 points so far" in text
    assert "work worth 2 points awaits marking" in text
    assert "Restored test_open." in text
    assert "Looks copied" not in html
    assert "for staff" not in html


def test_lateness_and_its_penalty_are_stated(graded):
    graded.hand_in("ada")
    (graded.course.folder("submitted", "ps1", "ada") / "timestamp.txt").write_text(
        "2026-03-02 15:00:00 UTC"
    )
    with graded.course.gradebook() as gradebook:
        gradebook.update_or_create_assignment("ps1", duedate=datetime(2026, 3, 1, 12))
        gradebook.update_or_create_submission("ps1", "ada", timestamp=datetime(2026, 3, 2, 15))
    with deciding(graded.course, "ps1") as decisions:
        decisions.percent_a_day = 50
    text = visible_text(fresh_page(graded))
    assert "Handed in 1 day 3 hours late. The score is after a penalty of 5 points." in text
    assert "0 / 10" in text


def test_pages_and_the_zip_follow_every_change(graded):
    graded.hand_in("ada")
    graded.hand_in("bo")
    assert "5 / 10 points so far" in visible_text(fresh_page(graded))
    graded.mark("ada", "essay", 3)
    graded.mark("ada", "plot", 2)
    text = visible_text(fresh_page(graded))
    assert "10 / 10 points" in text
    assert "not final" not in text

    graded.record("ada", "held", flags=["The notebook is cut short."])
    text = visible_text(fresh_page(graded))
    assert "A person will look at your work." in text
    assert not any(stale in text for stale in ("/ 10", "Skewed", "cut short"))

    note = graded.page("bo", "from the instructor")
    note.write_text("Come and see me.")
    graded.record("bo")
    shutil.rmtree(graded.course.folder("submitted", "ps1", "bo"))
    summary = write_feedback(graded.course, "ps1")
    assert list(note.parent.glob("*.html")) == [note]
    assert summary.pages == [graded.page("ada")]


def test_a_score_given_to_held_work_shows_no_older_attempt(graded):
    graded.hand_in("ada")
    graded.record("ada", "held", flags=["Unreadable."])
    given = GivenScore(7, "Scored from the PDF.", submission_digest(graded.course, "ps1", "ada"))
    with deciding(graded.course, "ps1") as decisions:
        decisions.scores["ada"] = given
    text = visible_text(fresh_page(graded))
    assert text.endswith(
        "7 / 10 points Your instructor set this score by hand. CommentScored from the PDF."
    )


def test_each_notebook_gets_its_own_page(tmp_path):
    graded = GradedCourse.create(tmp_path, notebooks={"p1": master(), "p2": master()})
    graded.hand_in("ada")
    assert "5 / 20 points so far in all of ps1" in visible_text(fresh_page(graded))
    assert "no graded copy of p2.ipynb" in fresh_page(graded, notebook="p2")


@pytest.mark.parametrize("content", ["", "[]", '{"cells": [1]}', '{"cells": [{"metadata": {}}]}'])
def test_a_damaged_notebook_costs_only_its_own_display(graded, content):
    graded.hand_in("ada")
    graded.hand_in("bo")
    (graded.course.folder("autograded", "ps1", "ada") / "p1.ipynb").write_text(content)
    assert write_feedback(graded.course, "ps1").unreadable == ["ada"]
    assert "5 / 10" in visible_text(graded.page("ada").read_text(encoding="utf-8"))
    assert "Skewed data." in graded.page("bo").read_text(encoding="utf-8")


def test_work_is_shown_and_floods_are_cut(graded):
    extra = [
        showing({"image/png": PIXEL, "text/plain": "<Figure>"}),
        showing({"text/latex": r"$\displaystyle \frac{1}{2}$", "text/plain": "1/2"}),
        printing("\x1b[31m10%\r100%\x1b[0m\r\n"),
        printing("x" * 3_000_000),
    ]
    graded.hand_in("ada", extra=extra)
    html = fresh_page(graded)
    soup = BeautifulSoup(html, "html.parser")
    assert soup.img["src"].endswith(PIXEL)
    assert soup.mfrac.text == "12"
    assert soup.select_one(".stdout").text == "100%"
    assert soup.select_one(".highlight .k").text == "def"
    assert len(html) < 50_000


def test_picture_files_are_taken_in_but_never_through_a_link(graded, tmp_path):
    graded.hand_in(
        "ada", essay=f"![](own%20plot.png) ![](link.png) ![](up/secret.png) ![]({'a' * 300}.png)"
    )
    folder = graded.course.folder("submitted", "ps1", "ada")
    (tmp_path / "secret.png").write_bytes(b"secret")
    (folder / "own plot.png").write_bytes(b"own")
    (folder / "link.png").symlink_to(tmp_path / "secret.png")
    (folder / "up").symlink_to(tmp_path)
    pictures = BeautifulSoup(fresh_page(graded), "html.parser")("img")
    assert [img.get("src") for img in pictures] == ["data:image/png;base64,b3du", None, None, None]


@pytest.mark.parametrize(
    ("source", "selector", "text"),
    [
        ("$x<y$", "math[display=inline]", "x<y"),
        (r"$$\text{a<b}$$", "math[display=block]", "a<b"),
        (r"$$\begin{aligned}a&=b\\c&=d\end{aligned}$$", "mtr", "a=b"),
        (r"$\arg\min \mathbb R$", "math", "argmin\N{DOUBLE-STRUCK CAPITAL R}"),
        ("$x^$", "span.math", "$x^$"),
        (r"$\def\a{\a\a}\a$", "span.math", r"$\def\a{\a\a}\a$"),
        (r"\$5 or \$6, `$x$`", "p", "$5 or $6, $x$"),
    ],
)
def test_maths_is_drawn_or_else_left_as_typed(source, selector, text):
    assert BeautifulSoup(show_markdown(source), "html.parser").select_one(selector).text == text


def test_nbgrader_can_release_the_pages(graded, tmp_path):
    graded.hand_in("ada", extra=[new_markdown_cell("More.")])
    for name in ("timestamp.txt", "submission_secret.txt", "data.csv"):
        (graded.course.folder("submitted", "ps1", "ada") / name).write_text("2026-03-02 15:00 UTC")
    graded.record("ada")
    html = fresh_page(graded)
    beside = {path.name for path in graded.page("ada").parent.iterdir()}
    assert beside == {"p1.html", "timestamp.txt", "submission_secret.txt"}

    exchange = tmp_path / "exchange"
    exchange.mkdir()
    graded.course.directory.assignment_id = "ps1"
    ExchangeReleaseFeedback(graded.course.directory, root=str(exchange)).start()
    name = notebook_hash(secret="2026-03-02 15:00 UTC", notebook_id="p1")
    assert (exchange / "stats" / "feedback" / f"{name}.html").read_text(encoding="utf-8") == html


def test_the_command_ends_with_the_next_step(graded, monkeypatch):
    def output():
        return CliRunner().invoke(app, ["feedback", "ps1"], catch_exceptions=False).output

    monkeypatch.chdir(graded.course.root)
    assert output().endswith("Next: course collect ps1 ZIP\n")
    graded.hand_in("ada")
    graded.hand_in("bo")
    graded.record("bo", "held", flags=["The file is empty."])
    assert "bo: The file is empty.\nAnswers left to mark: 2.\nNext: course mark ps1" in output()
    graded.mark("ada", "essay", 3)
    graded.mark("ada", "plot", 0)
    assert output().endswith("Next: course export ps1\n")
