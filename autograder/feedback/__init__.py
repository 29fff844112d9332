"""Feedback for students: a page for each notebook, and a zip of them for the LMS."""

from autograder.feedback.hidden import WithholdHiddenTests
from autograder.feedback.write import FeedbackSummary, write_feedback

__all__ = ["FeedbackSummary", "WithholdHiddenTests", "write_feedback"]
