"""One submission's way from files to marks: repair, execute, score. It touches no course folder."""

from autograder.marking.marker import Marked, MarkedNotebook, Marker

__all__ = ["Marked", "MarkedNotebook", "Marker"]
