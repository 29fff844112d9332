"""One marker in a real browser, at the desk and in Formgrader."""

import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import Page, sync_playwright

from autograder.store.course import Course
from benchmarks.desk import servers
from benchmarks.desk.marked_class import ASSIGNMENT, MOST_POINTS

READING_MS = 300
# From the key going down to the frame that draws the next answer.
STOPWATCH = """() => {
  const old = document.querySelector(".answer");
  window.lap = new Promise((resolve) => addEventListener("keydown", (event) => {
    const isNext = () => !old.isConnected && document.querySelector(".answer, #end:not([hidden])");
    const check = () =>
      isNext() ? resolve(performance.now() - event.timeStamp) : requestAnimationFrame(check);
    requestAnimationFrame(check);
  }, {once: true, capture: true}));
}"""
IS_LOADED = "window.formgrader?.grades?.loaded && formgrader.comments.loaded"


@dataclass
class Session:
    start_seconds: float = 0.0
    first_page_seconds: float = 0.0
    first_answer_seconds: float = 0.0
    next_seconds: list[float] = field(default_factory=list)
    keys: list[int] = field(default_factory=list)
    page_loads: int = 0
    given: dict[str, int] = field(default_factory=dict)
    """By student."""


def at_the_desk(folder: Path, marks: dict[str, int], count: int) -> Session:
    session = Session()
    with _browser() as page:
        lap = _stopwatch()
        with servers.desk(folder, "ana") as (link,):
            session.start_seconds = lap()
            page.goto(link)
            session.first_page_seconds = lap()
            page.wait_for_timeout(10 * READING_MS)
            lap()
            page.locator("a.primary").first.click()
            page.wait_for_selector(".answer")
            session.first_answer_seconds = lap()
            page.on("load", lambda _: setattr(session, "page_loads", session.page_loads + 1))
            while len(session.keys) < count and page.query_selector(".answer"):
                page.wait_for_timeout(READING_MS)
                students = page.locator(".names a").all_text_contents()
                keys = {0: "0", MOST_POINTS: "a"}.get(mark := marks[students[0]], "12"[:mark])
                page.keyboard.type(keys)
                page.evaluate(STOPWATCH)
                page.keyboard.press("Enter")
                session.next_seconds.append(page.evaluate("window.lap") / 1000)
                session.keys.append(len(keys) + 1)
                session.given |= dict.fromkeys(students, mark)
            page.wait_for_selector("#saving.full")
    return session


def in_formgrader(folder: Path, key: str, count: int) -> Session:
    """The script types nothing: this is what it costs only to reach each answer's box."""
    session, (notebook, _, name) = Session(), key.partition("/")
    with Course.open(folder).gradebook() as gradebook:
        first = min(gradebook.notebook_submissions(notebook, ASSIGNMENT), key=lambda s: s.id).id
    with _browser() as page:
        lap = _stopwatch()
        with servers.formgrader(folder) as (link,):
            page.goto(link)
            session.start_seconds, origin = lap(), f"http://{urlsplit(link).netloc}"
            page.goto(f"{origin}/formgrader/gradebook/{ASSIGNMENT}/{notebook}/")
            page.wait_for_selector("text=Submission #1")
            session.first_page_seconds = lap()
            page.goto(f"{origin}/formgrader/submissions/{first}/")
            page.wait_for_function(IS_LOADED)
            session.first_answer_seconds = lap()
            for _ in range(count):
                with page.expect_navigation():
                    page.locator("li.next a").first.dispatch_event("click")
                page.wait_for_function(IS_LOADED)
                page.locator(f"input#{name}").focus()
                session.next_seconds.append(lap())
                session.page_loads += 1
    return session


def _stopwatch() -> Callable[[], float]:
    """Give a function that says how long it is since it was last called."""
    times = [time.perf_counter()]

    def lap() -> float:
        times.append(time.perf_counter())
        return times[-1] - times[-2]

    return lap


@contextmanager
def _browser() -> Iterator[Page]:
    """It reaches this machine only, so Formgrader is spared fetching MathJax."""
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))))
    offline = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=offline)
        page = browser.new_page(viewport={"width": 1280, "height": 800})
        page.set_default_timeout(300_000)
        yield page
        browser.close()
