"""SciPy and scikit-learn are slow to load, so the desk's first page does without them."""

from importlib import import_module
from threading import Lock

_loading = Lock()


def load_libraries() -> None:
    """Call this before importing what needs them: two threads that load them at once break them."""
    with _loading:
        import_module("autograder.desk.audit.second_look")  # It needs all that the desk does.
