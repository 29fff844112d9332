"""`course collect`: reads a download and a roster, and hands them to the intake."""

from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from autograder.base.errors import CourseError
from autograder.lms.download import Download, open_download
from autograder.lms.identity import spelling
from autograder.lms.intake import Collection, Options, intake
from autograder.lms.roster import Member
from autograder.lms.senders import team_of
from autograder.lms.systems import moodle, read_roster
from autograder.notes import Note
from autograder.store.course import Course


def collect(
    course: Course,
    assignment: str,
    download: Path,
    roster: Path | None = None,
    options: Options | None = None,
) -> Collection:
    """Collect a zip or a folder. Nothing is changed until it and the roster have been read."""
    course.require(assignment)
    options = options or Options()
    own_folders = (course.root, course.root / course.directory.submitted_directory)
    if any(folder.is_relative_to(download.resolve()) for folder in own_folders):
        raise CourseError(f"{download} holds the course's own folders. Give the download alone.")
    class_list = read_roster(roster, assignment) if roster else None
    members = [class_list.member(*person) for person in class_list.people] if class_list else []
    with intake(course, assignment) as taker, ExitStack() as stack:
        context = taker.context(members, class_list)
        found = open_download(download, context, stack)
        if class_list and class_list.lms == moodle.NAME:
            if not _is_its_worksheet(members, found, assignment):
                members = [_without_assignment(member, assignment) for member in members]
                if found.lms == moodle.NAME:
                    taker.summary.notes.append(
                        ("", Note("other_worksheet", detail=class_list.table.name))
                    )
            elif options.groups is None:  # It has groups only if they hand in together.
                options = replace(options, groups=True)
        return taker.take(found, members, options)


def _is_its_worksheet(members: list[Member], found: Download, assignment: str) -> bool:
    """Last week's Moodle worksheet still lists the class, but its numbers mean nothing now."""
    kind = moodle.key_kind(assignment)
    numbers = {member.who.keys[kind] for member in members}
    teams = {spelling(member.group): member.group for member in members if member.group}
    senders = [uploads[0].sender for uploads in found.senders if kind in uploads[0].sender.keys]
    return any(who.keys[kind] in numbers or team_of(who, teams) for who in senders)


def _without_assignment(member: Member, assignment: str) -> Member:
    del member.who.keys[moodle.key_kind(assignment)]
    return Member(member.who)
