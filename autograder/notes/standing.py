"""The notes that come of comparing what is stored with what is there now."""

from autograder.notes.kind import Kind

KINDS = {
    # Format 1 kept sentences, which stand until the work is graded again.
    "worded_flag": Kind("flag", "{detail}"),
    "worded_repair": Kind("repair", "{detail}"),
}
