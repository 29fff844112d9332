"""A real browser that can reach one server of the test's own, and nothing else."""

import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

CHROMIUM = next(
    filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
)
needs_browser = pytest.mark.skipif(CHROMIUM is None, reason="There is no chromium on PATH.")


@contextmanager
def browser_page(*allowed):
    """Yield a page and the list of addresses it asked for. Only `allowed` prefixes are fetched."""
    requested = []

    def route(call):
        requested.append(call.request.url)
        call.continue_() if call.request.url.startswith(allowed) else call.abort()

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=CHROMIUM,
            args=["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"],
        )
        context = browser.new_context()
        context.route("**/*", route)
        yield context.new_page(), requested
        browser.close()
