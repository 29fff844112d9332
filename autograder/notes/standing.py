"""The notes that come of comparing what is stored with what is there now."""

from autograder.notes.kind import Kind

GRADE = "Run `course grade {assignment}`."
MARK_IT = "Look at the work and mark it, with `course mark {assignment}`."
FIX_OR_SCORE = (
    "Fix the work and run `course grade {assignment}`, "
    "or run `course score {assignment} {student} POINTS`."
)
LEFT_OUT = ("A file of the student's was left out", FIX_OR_SCORE)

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
    "linked_file": Kind(
        "doubt", "{detail} is a link or a device, not a file, and was left out.", *LEFT_OUT, "flag"
    ),
    "bad_timestamp": Kind("flag", "timestamp.txt holds no time that can be read."),
    "work_gone": Kind("flag", "Work that was handed in is no longer in the submitted folder."),
    "flagged_by_hand": Kind("flag", "{detail} is flagged in Formgrader."),
    "given": Kind("flag", "You gave this score with `course score`; the work is {detail}."),
    "given_for_other_work": Kind(
        "doubt",
        "The score of {detail} that you gave was for other work and does not count.",
        "A score that you gave was for other work",
        "Drop it with `course score {assignment} {student} --clear`.",
    ),
    "given_overtaken": Kind(
        "doubt",
        "You gave this work a score, and a regrade has since found it to be {detail}.",
        "A regrade has overtaken a score that you gave",
        "Drop it with `course score {assignment} {student} --clear`.",
    ),
    "faulty_test": Kind(
        "doubt",
        "Neither the master nor any student passes {cell} ({detail}).",
        "A test may be faulty",
        "Mend the test or the master's solution, and run `course grade {assignment}`.",
        is_shared=True,
    ),
    "score_varies": Kind(
        "doubt",
        "The same work scores differently on {cell} from run to run; it now has {detail}.",
        "The score varies between runs",
        MARK_IT,
    ),
    "answer_changed": Kind(
        "doubt",
        "The mark of {detail} on {cell} was given for an earlier answer.",
        "An answer has changed since it was marked",
        MARK_IT,
        is_about_a_mark=True,
    ),
    "points_changed": Kind(
        "doubt",
        "The mark of {detail} on {cell} was given before its points changed.",
        "A question's points have changed since it was marked",
        MARK_IT,
        is_about_a_mark=True,
    ),
    "override_overtaken": Kind(
        "doubt",
        "The override of {detail} on {cell} was given before the answer or its score changed.",
        "A regrade has overtaken an override",
        MARK_IT,
        is_about_a_mark=True,
    ),
    "second_opinion": Kind(
        "doubt",
        "The mark on {cell} awaits a second opinion.",
        "A marker has asked for a second opinion",
        "Save or confirm the mark, with `course mark {assignment}`.",
        is_about_a_mark=True,
    ),
    "mark_out_of_range": Kind(
        "doubt",
        "{cell} is marked {detail}.",
        "A mark is out of range",
        MARK_IT,
        is_about_a_mark=True,
    ),
    "outsized_extra_credit": Kind(
        "doubt",
        "{cell} has extra credit of {detail}.",
        "Extra credit is unusually large",
        MARK_IT,
        is_about_a_mark=True,
    ),
    # Format 1 kept sentences, which stand until the work is graded again.
    "worded_hold": Kind("hold", "{detail}", way_out=FIX_OR_SCORE),
    "worded_flag": Kind("flag", "{detail}"),
    "worded_repair": Kind("repair", "{detail}"),
}
