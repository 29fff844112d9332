import pytest
from bs4 import BeautifulSoup

from autograder.safe_html.markdown import render_markdown


@pytest.mark.parametrize(
    ("text", "formulas"),
    [
        ("$5 and $10", []),
        ("US$5-$10", []),
        ("5$ and 10$", []),
        ("$5 for each of $n$ rows", ["$n$"]),
        (r"$2x$, $ y $, $1 + 1$ and $\sim$5", ["$2x$", "$ y $", "$1 + 1$", r"$\sim$"]),
    ],
)
def test_money_is_not_maths(text, formulas):
    page = BeautifulSoup(render_markdown(text), "html.parser")
    assert [span.text for span in page.select(".math")] == formulas
    assert page.text.strip() == text
