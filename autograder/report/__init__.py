"""One page on how the class did."""

from autograder.report.write import write_report

__all__ = ["write_report"]
