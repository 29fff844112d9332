"""The course's students, and which of them a roster's row or a sender of files is."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import chain, count

from autograder.lms.identity import Identity, safe_id, safe_text, words
from autograder.store.course import Course
from autograder.store.people import Aliases, People, read_people, write_people

# From the surest to the least sure. Keys that hold within one assignment come before them all.
KINDS = ("lms", "id", "login", "number", "email", "mailbox")
USERNAMES = ("id", "login", "number", "mailbox")
Clues = Callable[[Identity], Iterable[str]]


class Directory:
    """The gradebook's students, with the keys under which earlier collections met them."""

    def __init__(self, course: Course, assignment: str) -> None:
        self._course = course
        stored, rows = read_people(course)
        self.people: dict[str, Identity] = {}
        for student in sorted(rows.keys() | course.submissions(assignment)):
            first, last, email, lms = rows.get(student, [""] * 4)
            known = stored.students.get(student, Aliases({"id": student}, student))
            keys = known.keys | {k: v for k, v in (("email", email), ("lms", lms)) if v}
            self.people[student] = Identity(keys, first, last, known.label, stem=student)

    def find(self, identities: Sequence[Identity], *, unmask: bool = False) -> list[str | None]:
        """Return each identity's student, where just one fits. No student is given out twice.

        With `unmask`, someone who has a name is never the anonymous id that stood for them.
        """
        found: list[str | None] = [None] * len(identities)
        scoped = sorted({kind for who in identities for kind in who.keys if kind not in KINDS})
        kinds = [*scoped, *KINDS]
        for rank, kind in enumerate(kinds):
            # The exact spelling goes first, so that `Bob` and `bob` can be two students.
            for spell in (str, _plain):
                ours, theirs = _values([kind], spell), _values([kind], spell)
                if kind in USERNAMES:
                    theirs = _values([*USERNAMES, "student"], spell)
                fits = partial(_agree, kinds=kinds[:rank])
                if kind in scoped:
                    fits = partial(_may_share_a_number, unmask=unmask)
                self._pair(identities, found, ours, theirs, fits)
        # Where some usernames have matched, two that differ are two people.
        is_one_scheme = any(
            student and _usernames(who) & _usernames(self.people[student])
            for who, student in zip(identities, found, strict=True)
        )

        def may_be(who: Identity, known: Identity) -> bool:
            is_other = all(one.last and _usernames(one) for one in (who, known))
            return _agree(who, known, kinds) and not (is_one_scheme and is_other)

        for ours, theirs in (
            (_name_in_order, _name_in_order),
            (_name_in_any_order, _name_in_any_order),
            (_name_with_number, _name_with_any_number),
            (_values(["lms"], _plain), _values(USERNAMES, _plain)),
        ):
            self._pair(identities, found, ours, theirs, may_be)
        return found

    def _pair(
        self,
        identities: Sequence[Identity],
        found: list[str | None],
        ours: Clues,
        theirs: Clues,
        fits: Callable[[Identity, Identity], bool],
    ) -> None:
        """Fill in `found` where a clue ties one waiting identity to one free student."""
        index = defaultdict(set)
        for student in self.people.keys() - found:
            for clue in theirs(self.people[student]):
                index[clue].add(student)
        candidates = {
            place: {
                student
                for clue in ours(who)
                for student in index[clue]
                if fits(who, self.people[student])
            }
            for place, who in enumerate(identities)
            if found[place] is None
        }
        suitors = Counter(chain.from_iterable(candidates.values()))
        for place, students in candidates.items():
            if len(students) == 1 and suitors[student := students.pop()] == 1:
                found[place] = student

    def enrol(self, identities: Sequence[Identity], *, is_roster: bool = False) -> list[str]:
        """Return each identity's student, adding those who are new. A roster corrects names."""
        found = self.find(identities, unmask=True)
        stems = Counter(safe_id(who.stem).casefold() for who in identities)
        taken = {student.casefold() for student in self.people}
        students = []
        for who, student in zip(identities, found, strict=True):
            if student is None:
                stem = safe_id(who.stem)
                is_shared = who.number and stems[stem.casefold()] > 1
                options = [] if is_shared else [stem]
                options += [f"{stem}_{who.number}"] if who.number else []
                numbered = (f"{stem}_{number}" for number in count(2))
                student = next(o for o in chain(options, numbered) if o.casefold() not in taken)
                taken.add(student.casefold())
            person = self.people.setdefault(student, Identity(label=who.name, stem=student))
            person.keys = person.keys | who.keys if is_roster else who.keys | person.keys
            if (who.first or who.last) and (is_roster or not (person.first or person.last)):
                person.first, person.last = who.first, who.last
            students.append(student)
        return students

    def namesakes(self, students: set[str], among: set[str]) -> dict[str, list[str]]:
        """For each student, the others whom nothing but the student id sets apart."""
        index = defaultdict(set)
        for other in among:
            for name in _name_in_any_order(self.people[other]):
                index[name].add(other)
        found = {}
        for student in sorted(students):
            who = self.people[student]
            others = {other for name in _name_in_any_order(who) for other in index[name]}
            if alike := [o for o in sorted(others) if _agree(who, self.people[o], [*who.keys])]:
                found[student] = alike
        return found

    def save(self, students: Iterable[str]) -> None:
        """Write these students to the gradebook, in one transaction."""
        rows = {}
        for student in students:
            who = self.people[student]
            values = (who.first, who.last, who.keys.get("email", ""), who.keys.get("lms", ""))
            rows[student] = list(map(safe_text, values))
        aliases = {student: Aliases(who.keys, who.label) for student, who in self.people.items()}
        write_people(self._course, People(aliases), rows)


def _plain(value: str) -> str:
    """Spreadsheets drop a number's leading zeros."""
    return (value.lstrip("0") or "0") if value.isdigit() else value.casefold()


def _values(kinds: Sequence[str], spell: Callable[[str], str]) -> Clues:
    def clues(who: Identity) -> list[str]:
        keys = who.keys | {"mailbox": who.keys.get("email", "").split("@")[0], "student": who.stem}
        return [spell(keys[kind]) for kind in kinds if keys.get(kind)]

    return clues


def _usernames(who: Identity) -> set[str]:
    return set(_values(["id", "login"], _plain)(who))


def _agree(one: Identity, other: Identity, kinds: Sequence[str]) -> bool:
    shared = (kind for kind in kinds if kind in one.keys and kind in other.keys)
    return all(_plain(one.keys[kind]) == _plain(other.keys[kind]) for kind in shared)


def _may_share_a_number(who: Identity, known: Identity, *, unmask: bool) -> bool:
    """Moodle numbers groups and participants apart, so a number alone proves nothing."""
    if known.is_anonymous:
        return who.is_anonymous or not unmask
    ours, theirs = ({*words(f"{one.first} {one.last}")} for one in (who, known))
    return not (ours and theirs and ours.isdisjoint(theirs))


def _name_in_order(who: Identity) -> list[str]:
    return [" ".join(parts)] if len(parts := words(who.name)) > 1 else []


def _name_in_any_order(who: Identity) -> set[str]:
    """`Ana de Sá`, `de Sá, Ana` and Canvas's `desáana` have a spelling in common."""
    parts = words(who.name)
    return {"".join(parts[start:] + parts[:start]) for start in range(len(parts))}


def _name_with_number(who: Identity) -> list[str]:
    return [f"{name} {who.number}" for name in _name_in_any_order(who)]


def _name_with_any_number(who: Identity) -> list[str]:
    numbers = [_plain(key).split("-")[0] for key in who.keys.values()]
    return [f"{name} {number}" for name in _name_in_any_order(who) for number in numbers]
