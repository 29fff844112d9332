"""The notes on how and when work was handed in."""

from autograder.notes.kind import Kind

GIVE_TIME = "Give the time with `course handed-in {assignment} {student} WHEN`."
SEE_ATTEMPTS = (
    "The other attempts are in records/{assignment}/attempts/. Copy what should count into "
    "submitted/, and run `course grade {assignment}`."
)

KINDS = {
    "marked_late": Kind("flag", "{detail} marks this work late, but does not say by how much."),
    "late_by_unknown_time": Kind(
        "doubt",
        "{detail} marks this work late, but the penalty needs a due date and a time.",
        "The work is late by an unknown time",
        "Run `course due {assignment} WHEN` or `course handed-in {assignment} {student} WHEN`.",
    ),
    "time_unread": Kind("flag", "The LMS gives the time as “{detail}”, which is not a clear date."),
    "time_unknown": Kind(
        "doubt",
        "It is not known when this was handed in, and late work loses points.",
        "The time of handing in is not known",
        f"{GIVE_TIME} `--from FILE` gives many at once.",
    ),
    "deadline_unsure": Kind(
        "doubt",
        "The work is late, unless the LMS gave more time: {detail} cannot be read.",
        "Late work may have an extension",
        "Give it with `course extend {assignment} {student} --until WHEN`.",
    ),
    "late_days_unsure": Kind(
        "doubt",
        "The free late days that are left depend on when {detail} was handed in.",
        "Free late days may have been spent already",
        "Give the time of the earlier work with `course handed-in`.",
    ),
    "receipt_damaged": Kind(
        "flag", "What the LMS said about this work is damaged. Collecting it again restores that."
    ),
    "draft": Kind(
        "doubt",
        "{detail} holds this work as a draft, which was never submitted.",
        "The work is a draft",
        "If it is submitted later, collect again with a new worksheet.",
    ),
    "file_damaged": Kind(
        "doubt",
        "{detail} was damaged on its way here, and was left out.",
        "A file was damaged",
        "Download the work again, or ask the student for the file.",
        unstaked="flag",
    ),
    "not_unpacked": Kind("flag", "{detail} It was not unpacked."),
    "left_in_zip": Kind("flag", "Left out of {detail}."),
    "later_attempt_blank": Kind(
        "flag", "A later attempt has no answers in it, so the one before it counts."
    ),
    "later_files": Kind(
        "doubt",
        "A later attempt has none of the assignment's answers, and was not used. It has {detail}.",
        "Files came after the work",
        SEE_ATTEMPTS,
        unstaked="flag",
    ),
    "fewer_answers": Kind(
        "doubt",
        "The latest attempt leaves out what an earlier one answered: {detail}.",
        "An earlier attempt has more answers",
        SEE_ATTEMPTS,
        unstaked="flag",
    ),
    "from_earlier_attempt": Kind("flag", "{detail} came with an earlier attempt, and counts too."),
    "members_differ": Kind(
        "doubt",
        "The group's members handed in different work. That of {detail} was graded.",
        "A group handed in more than one version",
        SEE_ATTEMPTS,
    ),
    "member_has_own_work": Kind(
        "doubt",
        "{detail} is in this group, but has other work in submitted/, which was not graded.",
        "A member of a group has work of their own",
        "Run `course collect {assignment}` again to pool it, or with --no-groups to part them.",
    ),
    # These are said once, when the work is collected.
    "matched_by_name": Kind("flag", "matched by name alone to the username {detail}."),
    "may_be_namesake": Kind(
        "flag", "this may be the work of {detail}. The name alone cannot tell."
    ),
    "groups_ignored": Kind(
        "flag",
        "The roster's groups were not used, since {detail}. If this is group work, add --groups.",
    ),
    "other_worksheet": Kind(
        "flag", "{detail} is not the worksheet of this download, so its times were not used."
    ),
}
