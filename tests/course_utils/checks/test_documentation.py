"""The examples in docs/checks.md run, and print what the page says."""

import re
from pathlib import Path

import numpy as np

from course_utils import checks
from tests.support.failing import failure

PAGE = (Path(__file__).parents[3] / "docs" / "checks.md").read_text("utf-8")


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL)


def test_every_example_passes(capsys):
    exec("\n".join(blocks("python")), {})
    printed = capsys.readouterr().out
    assert printed.count("the visible checks pass") == 5
    assert re.findall(r": (\d) of (\d)", printed) == [("2", "2"), ("1", "1"), ("2", "2")]


def test_the_failure_shown_is_the_real_one():
    def centre(values):
        return np.mean(values)

    error = failure(exec, blocks("python")[1], {"np": np, "checks": checks, "centre": centre})
    assert f"{error}\n" == blocks("text")[0]


def test_every_public_name_is_documented():
    documented = set(re.findall(r"^\| `(?:@|with )?(\w+)", PAGE, re.MULTILINE))
    assert documented == set(checks.__all__)
