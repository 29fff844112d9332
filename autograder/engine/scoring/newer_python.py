"""Tells code for a newer Python than the grader's from code that no Python runs."""

import re
import subprocess
import sys
from functools import lru_cache

from autograder.notebook import syntax

SAVED_BY = re.compile(rb'"language_info"[\s\S]{0,600}?"version":\s*"3\.(\d+)')
# This rule finds nothing in a text, so only syntax errors are left to report.
PARSE = ("check", "--isolated", "--no-cache", "--select=E902", "--target-version=py314", "-")


@lru_cache(maxsize=64)
def is_newer_syntax(source: str) -> bool:
    code = syntax.without_magics(source)
    if len(code) > syntax.LONGEST_PARSED or syntax.parse(source).body:
        return False
    text = code.encode(errors="replace")
    return (
        subprocess.run(
            [sys.executable, "-P", "-m", "ruff", *PARSE], input=text, capture_output=True
        ).returncode
        == 0
    )


def is_from_newer_python(notebook: bytes) -> bool:
    saved_by = SAVED_BY.search(notebook)
    return bool(saved_by and int(saved_by[1][:3]) > sys.version_info.minor)
