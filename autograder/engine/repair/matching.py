"""Works out which handed-in cell is which cell of the master."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from autograder.engine.repair.reading import StudentCell
from autograder.notebook import syntax
from autograder.notebook.cells import same_text
from autograder.notebook.masters import Master, MasterCell


def is_blank(cell: StudentCell, master: MasterCell) -> bool:
    return not cell.source.strip() or same_text(cell.source, master.released)


class Matching:
    def __init__(self, master: Master, cells: Sequence[StudentCell]) -> None:
        self.master = master
        self.cells = cells
        self.found: dict[MasterCell, StudentCell] = {}
        self.surplus: dict[StudentCell, MasterCell] = {}
        """Copies that add nothing: a pasted test, or a stub whose answer is elsewhere."""
        self.position = {cell: index for index, cell in enumerate(cells)}
        self._taken: set[StudentCell] = set()

        self._match_by(lambda own: own.name, lambda cell: cell.claimed_name)
        # Prompts identify their neighbours, and metadata may be lost from some cells only.
        self._match_by(lambda own: own.cell.get("id", ""), lambda cell: cell.id)
        self._match_by_text([own for own in master.cells if not own.is_answer])
        for own in master.cells:
            if own in master.tested_names:
                self._match_by_names(own)
        for own in master.cells:
            if own.is_answer and own not in self.found:
                self._match_by_place(own)

    @property
    def evidence(self) -> int:
        """How strongly the notebook looks like this master's. Zero means that it is another's."""
        tested = set().union(*self.master.tested_names.values())
        # A test may have been corrected since it was handed out, but it tests the same names.
        tests = sum(
            self._has_text(own) or bool(tested & syntax.loaded_names(syntax.parse(cell.source)))
            for own, cell in self.found.items()
            if own.role == "test"
        )
        bound = {name for cell in self.cells for name in cell.bound_names}
        answers = sum(bool(names & bound) for names in self.master.tested_names.values())
        if self.master.tests and tested and not tests + answers:
            return 0
        texts = sum(self._has_text(own) for own in self.master.cells)
        names = sum(bool(own.name) and own.name == c.claimed_name for own, c in self.found.items())
        return answers + texts + names + (not any(own.name for own in self.master.cells))

    @property
    def is_untouched(self) -> bool:
        extras = [cell for cell in self.cells if cell not in self._taken and cell.source.strip()]
        answers = [(own, cell) for own, cell in self.found.items() if own.is_answer]
        return not extras and all(is_blank(cell, own) for own, cell in answers)

    def free_cells_around(
        self, own: MasterCell, is_fence: Callable[[MasterCell], bool]
    ) -> list[StudentCell]:
        """The unmatched cells between `own`'s nearest matched neighbours of the given kind."""
        index = self.master.cells.index(own)

        def places(neighbours: Sequence[MasterCell]) -> list[int]:
            return [
                self.position[self.found[n]] for n in neighbours if n in self.found and is_fence(n)
            ]

        start = [-1, *places(self.master.cells[:index])][-1]
        later = [place for place in places(self.master.cells[index + 1 :]) if place > start]
        between = self.cells[start + 1 : min(later, default=len(self.cells))]
        return [cell for cell in between if cell not in self._taken and cell.source.strip()]

    def _has_text(self, own: MasterCell) -> bool:
        if (cell := self.found.get(own)) is None:
            return False
        return same_text(cell.source, own.released) or same_text(cell.source, own.source)

    def _take(self, own: MasterCell, cell: StudentCell) -> None:
        self.found[own] = cell
        self._taken.add(cell)

    def _discard(self, cell: StudentCell, own: MasterCell) -> None:
        self.surplus[cell] = own
        self._taken.add(cell)

    def _match_by(
        self, key_of_own: Callable[[MasterCell], str], key_of_cell: Callable[[StudentCell], str]
    ) -> None:
        groups = defaultdict(list)
        for cell in self.cells:
            if cell not in self._taken:
                groups[key_of_cell(cell)].append(cell)
        for own in self.master.cells:
            if (
                own not in self.found
                and (key := key_of_own(own))
                and (copies := groups.pop(key, []))
            ):
                self._choose_among(own, copies)

    def _choose_among(self, own: MasterCell, copies: list[StudentCell]) -> None:
        """Pasting and splitting both copy a cell's metadata. Copies with new text are kept."""

        def originals(cells: list[StudentCell]) -> list[StudentCell]:
            return [cell for cell in cells if cell.id == own.cell.get("id")]

        unchanged = [cell for cell in copies if is_blank(cell, own)]
        changed = [cell for cell in copies if not is_blank(cell, own)]
        if own.is_answer:
            right_type = [cell for cell in changed if cell.cell_type == own.cell_type]
            names = self.master.tested_names.get(own, set())
            answering = [cell for cell in right_type if cell.bound_names & names]
            chosen = (answering or originals(right_type) or right_type or changed or unchanged)[-1]
        else:
            chosen = (originals(unchanged) or unchanged or changed)[-1 if own.role == "test" else 0]
        self._take(own, chosen)
        for cell in unchanged:
            if cell is not chosen:
                self._discard(cell, own)

    def _match_by_text(self, wanted: list[MasterCell]) -> None:
        groups = defaultdict(list)
        for cell in self.cells:
            if cell not in self._taken:
                groups[tuple(cell.source.split())].append(cell)
        for own in wanted:
            words = tuple(own.released.split())
            if own not in self.found and words and groups[words]:
                self._take(own, groups[words].pop(0))

    def _match_by_names(self, own: MasterCell) -> None:
        """Find a coded answer that was written in another cell than its own."""
        stub = self.found.get(own)
        if stub and not is_blank(stub, own):
            return
        names = self.master.tested_names[own]

        def answers(cell: StudentCell, bound: set[str]) -> bool:
            is_code = cell.cell_type == "code" or stub is None
            return is_code and bool(bound & names) and not is_blank(cell, own)

        nearby = self.free_cells_around(own, lambda other: other.is_answer)
        candidates = [cell for cell in nearby if answers(cell, cell.bound_names)] or [
            cell  # A variable's name may serve several questions; a function's will not.
            for cell in self.cells
            if cell not in self._taken and answers(cell, cell.defined_names)
        ]
        code = [cell for cell in candidates if cell.cell_type == "code"]
        if candidates:
            self._take(own, (code or candidates)[-1])
            for cell in (stub, *nearby):
                if cell and is_blank(cell, own):
                    self._discard(cell, own)

    def _match_by_place(self, own: MasterCell) -> None:
        between = self.free_cells_around(own, lambda other: True)
        if fitting := [cell for cell in between if cell.cell_type == own.cell_type]:
            index = self.master.cells.index(own)
            is_followed = any(
                later.is_answer and later not in self.found
                for later in self.master.cells[index + 1 : index + 2]
            )
            self._take(own, fitting[0 if is_followed else -1])
