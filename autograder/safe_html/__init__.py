"""Make what students wrote and output safe to show, here and in nbgrader's own pages."""

from autograder.safe_html.notebook import defuse

__all__ = ["defuse"]
