"""The notes that repairing, running and scoring a notebook can leave."""

from autograder.notes.kind import Kind

FIX_OR_SCORE = (
    "Fix the work and run `course grade {assignment}`, "
    "or run `course score {assignment} {student} POINTS`."
)

KINDS = {
    "cannot_be_scored": Kind("hold", "{detail}", "The work cannot be scored", FIX_OR_SCORE),
}
