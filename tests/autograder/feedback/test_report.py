from urllib.parse import unquote

import numpy as np
import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from autograder.base.wording import duration
from autograder.cli import app
from autograder.feedback import write_feedback
from autograder.feedback.report import write_report
from autograder.feedback.statistics import MAX_BARS, histogram, spread
from autograder.notes import Verdict
from tests.support.graded_course import GradedCourse, visible_text


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    graded = GradedCourse.create(tmp_path_factory.mktemp("course"))
    mistakes = {"bo": "returned the sum", "cy": "<script>1</script>", "di #1": "returned the sum"}
    for student, mistake in mistakes.items():
        graded.hand_in(student, score=0)
        graded.record(student, verdicts={"p1/test_mean": Verdict(0, "", mistake)}, seconds=1)
    graded.hand_in("ada", name="Ada")
    graded.record("ada", flags=["Cell mean ran past 30 s."], seconds=31)
    graded.mark("ada", "essay", 3)
    graded.hand_in("ed")
    graded.record("ed", "held", flags=["The file is empty."])
    with graded.course.gradebook() as gradebook:
        gradebook.add_student("flo")
    write_feedback(graded.course, "ps1")
    return write_report(graded.course, "ps1")


def texts(report, selector):
    soup = BeautifulSoup(report.read_text(encoding="utf-8"), "html.parser")
    return [" ".join(tag.get_text(" ").split()) for tag in soup.select(selector)]


def test_it_says_who_needs_attention_and_why(report):
    counts = [
        "0 graded",
        "4 unmarked",
        "0 provisional",
        "1 held",
        "1 missing",
        "1 flagged",
        "0 late",
    ]
    assert texts(report, ".tile") == counts
    held, flagged, *to_mark, missing, struggling = texts(report, "section:not(.question) li")
    assert held.startswith("1 The file is empty.")
    assert held.endswith(" ed : submitted/ed/ps1")
    assert flagged == "1 Cell mean ran past 30 s. Ada"
    assert to_mark == ["3 “Discussion” (essay)", "4 “Discussion” (plot)"]
    assert missing == "1 Handed nothing in. flo"
    assert struggling.endswith("have been marked. bo , cy , di #1")


def test_held_and_missing_work_is_no_zero_in_the_figures(report):
    text = visible_text(report.read_text(encoding="utf-8"))
    assert "The median is 1 of 10 and the mean 2.75. Scores run from 1 to 8" in text
    assert "took 34 s when added up; the median is 1 s. The slowest: Ada (31 s)" in text


def test_alike_mistakes_are_counted_together_and_stay_text(report):
    assert texts(report, ".question")[0] == (
        "The mean test_mean 25% passed (1 of 4). Mean 1 of 4. "
        "2 returned the sum bo , di #1 1 <script>1</script> cy"
    )
    assert texts(report, "script") == []


def test_the_commonest_mistakes_come_first(report):
    assert texts(report, "h2")[0] == "The commonest mistakes"
    assert texts(report, ".commonest li") == [
        "2 returned the sum “The mean” (test_mean) bo , di #1"
    ]


def test_every_link_leads_somewhere_in_whatever_order_the_commands_ran(graded, monkeypatch):
    graded.hand_in("di #1")
    monkeypatch.chdir(graded.course.root)
    path = graded.course.root / "reports/ps1.html"
    for command, steps in (("report", {"submitted"}), ("feedback", {"submitted", "feedback"})):
        CliRunner().invoke(app, [command, "ps1"], catch_exceptions=False)
        links = BeautifulSoup(path.read_text("utf-8"), "html.parser").select("a[href^='..']")
        assert {link["href"].split("/")[1] for link in links} == steps
        assert all((path.parent / unquote(link["href"])).exists() for link in links)


def test_names_link_to_feedback(report):
    assert 'href="../feedback/di%20%231/ps1/p1.html"' in report.read_text(encoding="utf-8")


def test_the_command_copes_with_no_class_at_all(tmp_path, monkeypatch):
    GradedCourse.create(tmp_path)
    monkeypatch.chdir(tmp_path)
    output = CliRunner().invoke(app, ["report", "ps1"], catch_exceptions=False).output
    assert "none so far" in output
    assert texts(tmp_path / "reports" / "ps1.html", ".notice") == [
        "No work has been collected yet."
    ]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.integers(0, 4000).map(lambda n: n / 4), min_size=1), st.integers(0, 1000))
def test_the_figures_agree_with_numpy(scores, max_score):
    bars = histogram(scores, max_score)
    edges = [*(float(bar.label) for bar in bars), np.inf]
    assert [bar.count for bar in bars] == list(np.histogram(scores, edges)[0])
    assert len(bars) <= MAX_BARS
    found = spread(scores)
    quartiles = [found.lower_quartile, found.median, found.upper_quartile]
    assert quartiles == pytest.approx(np.percentile(scores, [25, 50, 75]))


@pytest.mark.parametrize(
    ("seconds", "words"),
    [
        (0.123, "0.12 s"),
        (59, "59 s"),
        (60, "1 minute"),
        (3720, "1 hour 2 minutes"),
        (172800, "2 days"),
    ],
)
def test_durations_read_as_words(seconds, words):
    assert duration(seconds) == words
