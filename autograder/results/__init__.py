"""Where each student stands, read from the gradebook and the records."""

from autograder.results.lateness import store_penalties
from autograder.results.load import load_results
from autograder.results.model import Mark, Result

__all__ = ["Mark", "Result", "load_results", "store_penalties"]
