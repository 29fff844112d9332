"""Feedback for students: a page for each notebook."""

from autograder.feedback.hidden import WithholdHiddenTests
from autograder.feedback.write import FeedbackSummary, write_feedback

__all__ = ["FeedbackSummary", "WithholdHiddenTests", "write_feedback"]
