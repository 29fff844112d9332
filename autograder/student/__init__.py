"""What students run. Nothing here imports nbgrader, which their install does not have."""

import os


def check_progress(*, repair: bool = False) -> None:
    """In an exercise's last cell: say which questions are done, and what is left to do.

    With `repair`, put back the supplied cells that were moved, edited or deleted.
    """
    if "NBGRADER_EXECUTION" in os.environ:  # A grader, or this very check, is running the notebook.
        return
    from autograder.student.last_cell import show_progress

    show_progress(repair=repair)
