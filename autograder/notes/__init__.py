"""What the grader learns, as data. Each kind of note is worded here and nowhere else."""

from autograder.notes.note import Held, Note
from autograder.notes.verdict import Part, Verdict

__all__ = ["Held", "Note", "Part", "Verdict"]
