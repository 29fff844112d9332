from autograder.feedback import write_feedback
from autograder.feedback.report import write_report
from autograder.notes import Verdict
from tests.support.browser import browser_page, needs_browser
from tests.support.graded_course import printing
from tests.support.unsafe_cells import unsafe_cells

pytestmark = needs_browser


def test_feedback_runs_no_script_even_where_an_lms_drops_its_policy(graded, tmp_path):
    bait = "http://127.0.0.1/fetched-for-a-student"  # The browser is kept from fetching it.
    graded.hand_in("ada", edit=lambda nb: nb.update(cells=unsafe_cells(bait) + nb.cells))
    write_feedback(graded.course, "ps1")
    unguarded = tmp_path / "unguarded.html"
    html = graded.page("ada").read_text("utf-8")
    unguarded.write_text(html.replace("Content-Security-Policy", ""), "utf-8")
    with browser_page(tmp_path.as_uri()) as (page, requested):
        for path in (graded.page("ada"), unguarded):
            requested.clear()
            page.goto(path.as_uri())
            assert page.evaluate("window.ran") is None
            assert set(requested) <= {path.as_uri()}


def test_pages_fit_a_phone(graded, tmp_path):
    wide = "w" * 200
    graded.hand_in(
        "ada", score=0, name=wide, essay=f"$${'x+' * 100}1$$\n\n{wide}", extra=[printing(wide)]
    )
    graded.record("ada", flags=[wide], verdicts={"p1/test_mean": Verdict(0, wide, wide)}, seconds=1)
    pages = [*write_feedback(graded.course, "ps1").pages, write_report(graded.course, "ps1")]
    with browser_page(tmp_path.as_uri()) as (page, _):
        page.set_viewport_size({"width": 360, "height": 700})
        for path in pages:
            page.goto(path.as_uri())
            assert page.evaluate("document.documentElement.scrollWidth") <= 360
