"""Takes an LMS's download into `submitted/`, and a roster into the gradebook."""

from autograder.intake.receipts import feedback_name

__all__ = ["feedback_name"]
