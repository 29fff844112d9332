"""Grades on their way out: a table of our own, or the LMS's file filled in."""

from autograder.export.fill import Filled, fill
from autograder.export.formats import as_csv, as_json

__all__ = ["Filled", "as_csv", "as_json", "fill"]
