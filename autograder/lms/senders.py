"""Whose work each sender's is: a student's own, a group's, or that of someone who was anonymous."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from autograder.lms.attempts import Attempt, Shelf, counting
from autograder.lms.directory import Directory
from autograder.lms.identity import Identity, spelling
from autograder.lms.roster import Member
from autograder.notes import Note
from autograder.store.groups import Group
from autograder.store.people import is_anonymous

LARGEST_TEAM = 8


@dataclass
class Sender:
    who: Identity
    attempts: list[Attempt]
    """The newest first."""
    student: str = ""
    team: str = ""
    """The group, if the LMS named the files after it and not after a student."""


@dataclass
class Routes:
    groups: list[Group] = field(default_factory=list)
    senders: dict[str, list[Sender]] = field(default_factory=lambda: defaultdict(list))
    """By the id under which their work goes."""
    left_behind: list[Sender] = field(default_factory=list)
    """Groups' work that still lies in the folder of someone who is no longer a member."""
    notes: list[Note] = field(default_factory=list)


def team_of(who: Identity, teams: Mapping[str, str]) -> str:
    """`teams` has each group's name by its spelling."""
    names = (who.name, who.label, who.keys.get("login", ""))
    return next((teams[key] for key in map(spelling, names) if key in teams), "")


@dataclass
class Router:
    directory: Directory
    shelves: dict[str, Shelf]
    """Of the work that is there already."""
    stored: list[Group]
    listed: dict[str, Member]
    """The class list that came with the download, by student."""

    def route(self, senders: list[Sender], use_groups: bool | None) -> Routes:
        """Enrol the senders. Unless told, judge whether the listed groups worked together."""
        routes, teams = Routes(), {} if use_groups is False else self._teams()
        self._name_teams(senders, teams)
        self._enrol([sender for sender in senders if not sender.team])
        solos = {group.members[0]: group.holder for group in self.stored if not group.name}
        solos |= dict(self._unmasked(senders))
        masks = set(solos.values())
        teams = {name: [m for m in members if m not in masks] for name, members in teams.items()}

        routes.left_behind = list(self._left_behind(teams))
        is_open = use_groups is None and not any(sender.team for sender in senders)
        if is_open and self._lists_groups and (reason := self._why_no_teams(teams, senders)):
            routes.notes.append(Note("groups_ignored", detail=reason))
            teams, routes.left_behind = {}, []
        team = {member: name for name, members in teams.items() for member in members}
        by_name = defaultdict(list)
        senders = [*senders, *routes.left_behind]
        for sender in senders:
            by_name[sender.team or team.get(sender.student)].append(sender)
        routes.groups = [self._group(n, teams[n], by_name[n], solos) for n in teams if teams[n]]
        grouped = {member for group in routes.groups for member in group.members}
        routes.groups += [Group("", [s], holder) for s, holder in solos.items() if s not in grouped]

        holders = {member: group.holder for group in routes.groups for member in group.members}
        holders |= {stand_in: holders[student] for student, stand_in in solos.items()}
        by_team = {group.name: group.holder for group in routes.groups}
        for sender in senders:
            student = sender.student
            holder = by_team[sender.team] if sender.team else holders.get(student, student)
            routes.senders[holder].append(sender)
        return routes

    @property
    def _lists_groups(self) -> bool:
        return any(member.group for member in self.listed.values())

    def _teams(self) -> dict[str, list[str]]:
        """A class list that has groups replaces what was known of the students on it."""
        names = {member: g.name for g in self.stored for member in g.members}
        if self._lists_groups:
            names |= {student: member.group for student, member in self.listed.items()}
        teams, first_spelt = defaultdict(list), dict[str, str]()
        for student, name in sorted(names.items()):
            if name:
                teams[first_spelt.setdefault(spelling(name) or name, name)].append(student)
        return dict(teams)

    def _name_teams(self, senders: list[Sender], teams: dict[str, list[str]]) -> None:
        """A member's own id or username outranks a group that happens to be called that."""
        spellings = {spelling(name): name for name in teams if spelling(name)}
        members = [member for members in teams.values() for member in members]
        known = (self.directory.people.get(member, Identity()).keys for member in members)
        own = {*members, *(keys.get(kind) for keys in known for kind in ("id", "login"))} - {None}
        for sender in senders:
            if sender.who.keys.get("login") not in own:
                sender.team = team_of(sender.who, spellings)

    def _left_behind(self, teams: dict[str, list[str]]) -> Iterator[Sender]:
        for group in self.stored:
            members, holder = teams.get(group.name), group.holder
            has_left = members and holder in group.members and holder not in members
            is_named = has_left and not self.directory.people[holder].is_anonymous
            if is_named and holder in self.shelves and (work := self.shelves.pop(holder).held()):
                yield Sender(self.directory.people[holder], [work], team=group.name)

    def _enrol(self, senders: list[Sender]) -> None:
        for sender in senders:
            if sender.who.is_anonymous and (holder := self._holder_of_same_files(sender)):
                sender.student = holder
        unknown = [sender for sender in senders if not sender.student]
        students = self.directory.enrol([sender.who for sender in unknown])
        for sender, student in zip(unknown, students, strict=True):
            sender.student = student

    def _holder_of_same_files(self, sender: Sender) -> str:
        """Only its number for a file tells that two of Canvas's senders are the same."""
        ours = (a.receipt.order for a in sender.attempts if a.receipt.lms == "Canvas")
        return next((self._by_file[n] for n in ours if n in self._by_file), "")

    @cached_property
    def _by_file(self) -> dict[float, str]:
        held = {student: shelf.held() for student, shelf in self.shelves.items()}
        return {
            attempt.receipt.order: student
            for student, attempt in held.items()
            if attempt and attempt.receipt.lms == "Canvas" and attempt.receipt.order
        }

    def _unmasked(self, senders: list[Sender]) -> Iterator[tuple[str, str]]:
        """Each student who has turned out to be an anonymous id, with that id."""
        people = self.directory.people
        masks = {
            key: s for s, who in people.items() if who.is_anonymous for key in who.keys.items()
        }
        found = [
            (student, masks[key])
            for student, who in people.items()
            for key in who.keys.items()
            if key in masks and not who.is_anonymous
        ]
        if masks:
            found += [(s.student, self._holder_of_same_files(s)) for s in senders if s.student]
        for student, mask in found:
            if mask and people[mask].is_anonymous and not people[student].is_anonymous:
                people[mask].keys = {}
                yield student, mask

    def _why_no_teams(self, teams: dict[str, list[str]], senders: list[Sender]) -> str:
        """A roster's `group` is as often a tutorial, in which each student has their own work."""
        if any(len(members) > LARGEST_TEAM for members in teams.values()):
            return f"some have over {LARGEST_TEAM} members"
        work = {student: shelf.held() for student, shelf in self.shelves.items()}
        work |= {sender.student: counting(sender.attempts) for sender in senders}
        versions = [
            {frozenset(attempt.contents.own_text) for m in members if (attempt := work.get(m))}
            for members in teams.values()
        ]
        is_split = [len(found) > 1 for found in versions if found]
        is_individual = sum(is_split) * 2 > len(is_split)
        return "their members handed in different work" if is_individual else ""

    @cached_property
    def _taken_for_students(self) -> dict[str, str]:
        """By name, the senders of earlier downloads who may have been groups all along."""
        unlisted = {s: self.directory.people[s] for s in self.shelves.keys() - self.listed.keys()}
        return {
            spelling(who.name): student
            for student, who in unlisted.items()
            if spelling(who.name) and is_anonymous("", who.keys)
        }

    def _group(
        self, name: str, members: list[str], senders: list[Sender], solos: dict[str, str]
    ) -> Group:
        """The work stays under the id that has it, and its marks with it."""
        before = next((g for g in self.stored if g.name == name), Group(name, members))
        people = self.directory.people
        if student := self._taken_for_students.get(spelling(name)):
            people[student], before = Identity(stem=student), replace(before, holder=student)
        options = [before.holder, *(solos.get(member, member) for member in members)]
        options = [option for option in options if option in self.shelves]
        newest = sorted(senders, key=lambda sender: -counting(sender.attempts).receipt.order)
        options += [sender.student or members[0] for sender in newest]
        prefixes = {
            sender.student: attempt.receipt.prefix
            for sender in senders
            if sender.student and (attempt := counting(sender.attempts)).contents.has_own_notebook
        }
        prefixes |= {
            m: self.listed[m].prefix for m in members if m in self.listed and self.listed[m].prefix
        }
        return Group(name, members, next(iter(options), ""), before.prefixes | prefixes)
