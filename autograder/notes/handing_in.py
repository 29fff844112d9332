"""The notes on how and when work was handed in."""

from autograder.notes.kind import Kind

KINDS = {
    "marked_late": Kind("flag", "{detail} marks this work late, but does not say by how much."),
    "late_by_unknown_time": Kind(
        "doubt",
        "{detail} marks this work late, but the penalty needs a due date and a time.",
        "The work is late by an unknown time",
        "Run `course due {assignment} WHEN` or `course handed-in {assignment} {student} WHEN`.",
    ),
}
