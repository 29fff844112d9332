"""The notes that come of comparing what is stored with what is there now."""

from autograder.notes.kind import Kind

GRADE = "Run `course grade {assignment}`."
FIX_OR_SCORE = (
    "Fix the work and run `course grade {assignment}`, "
    "or run `course score {assignment} {student} POINTS`."
)

KINDS = {
    "not_graded": Kind("hold", "Not graded yet.", way_out=GRADE),
    "interrupted": Kind(
        "hold", "Grading was interrupted, or its record is damaged.", way_out=GRADE
    ),
    "work_changed": Kind("hold", "The work has changed since it was graded.", way_out=GRADE),
    "source_changed": Kind(
        "hold", "The assignment has changed since this was graded.", way_out=GRADE
    ),
    "overwritten": Kind(
        "hold", "The gradebook no longer has the scores that this grader gave.", way_out=GRADE
    ),
    "grading_failed": Kind("hold", "Grading failed ({detail}).", way_out=GRADE),
    "folder_unreadable": Kind("hold", "The work cannot be read: {detail}.", way_out=FIX_OR_SCORE),
    "not_enrolled": Kind(
        "hold",
        "This student is not in the gradebook, and c.Autograde.create_student is off.",
        way_out="Run `nbgrader db student add {student}`, then `course grade {assignment}`.",
    ),
    "past_a_limit": Kind("hold", "The work is too large: {detail}.", way_out=FIX_OR_SCORE),
    "linked_folder": Kind(
        "hold", "The work is a link to {detail}, in the course folder.", way_out=FIX_OR_SCORE
    ),
    "linked_file": Kind("flag", "{detail} is a link or a device, not a file, and was left out."),
    "bad_timestamp": Kind("flag", "timestamp.txt holds no time, so lateness cannot be judged."),
    "work_gone": Kind("flag", "Work that was handed in is no longer in the submitted folder."),
    "flagged_by_hand": Kind("flag", "{detail} is flagged in Formgrader."),
    "given": Kind("flag", "You gave this score with `course score`; the work is {detail}."),
    "given_for_other_work": Kind(
        "doubt",
        "The score of {detail} that you gave was for other work and does not count.",
        "A score that you gave was for other work",
        "Drop it with `course score {assignment} {student} --clear`.",
    ),
    # Format 1 kept sentences, which stand until the work is graded again.
    "worded_hold": Kind("hold", "{detail}", way_out=FIX_OR_SCORE),
    "worded_flag": Kind("flag", "{detail}"),
    "worded_repair": Kind("repair", "{detail}"),
}
