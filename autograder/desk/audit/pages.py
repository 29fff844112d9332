"""The audit on the desk: both lists, and two pieces of work side by side."""

from typing import TYPE_CHECKING

from markupsafe import Markup, escape
from tornado.web import HTTPError

from autograder.base.files import digest_of
from autograder.desk.handler import Handler
from autograder.desk.libraries import load_libraries
from autograder.desk.showing import address
from autograder.store.leads import confirm_mark
from autograder.store.outline import Outline
from autograder.store.standing import Standing, distinct_work
from autograder.store.standings import load_standings

if TYPE_CHECKING:
    from autograder.desk.audit.writing import Writing

_latest: dict[str, "Writing"] = {}


class _AuditHandler(Handler):
    def read_class(self) -> tuple[dict[str, Standing], "Writing"]:
        """Marks change all the time, but what the class wrote is read again only if it has."""
        load_libraries()
        from autograder.desk.audit.writing import read_writing

        standings = distinct_work(load_standings(self.course, self.assignment))
        work = [(s.student, s.submission_digest, s.is_scored, s.given) for s in standings]
        key = digest_of([self.course.root, Outline(self.course, self.assignment).digest, work])
        if not (writing := _latest.get(key)):
            writing = read_writing(self.course, self.assignment, standings)
            _latest.clear()
            _latest[key] = writing
        return {standing.student: standing for standing in standings}, writing


class AuditPage(_AuditHandler):
    def show(self) -> str:
        standings, writing = self.read_class()
        from autograder.desk.audit.second_look import second_look

        outliers, tendencies = second_look(
            self.course, self.assignment, standings.values(), writing.works
        )
        return self.page(
            "audit",
            outliers=outliers,
            tendencies=tendencies,
            likenesses=writing.comparison.likenesses,
            standings=standings,
            titles=Outline(self.course, self.assignment).titles,
        )

    def act(self) -> str:
        confirm_mark(self.course, self.assignment, self.get_body_argument("mark"), self.marker)
        return address("audit", assignment=self.assignment) + "#second-look"


class PairPage(_AuditHandler):
    def show(self) -> str:
        standings, writing = self.read_class()
        comparison = writing.comparison
        pair = [self.get_query_argument(side, "") for side in ("one", "other")]
        if not comparison.works.keys() >= set(pair):
            raise HTTPError(404, "There is no graded work of that student's.")
        rows = {
            cell: [
                (text, _highlighted(text.source, comparison.shared_spans(name, cell, other)))
                if (text := comparison.works[name].get(cell))
                else (None, "")
                for name, other in (pair, pair[::-1])
            ]
            for cell in comparison.cells_in_common(pair)
        }
        titles = Outline(self.course, self.assignment).titles
        return self.page("pair", pair=list(map(standings.get, pair)), rows=rows, titles=titles)


def _highlighted(text: str, spans: list[tuple[int, int]]) -> Markup:
    parts, done = [], 0
    for start, end in spans:
        parts += [escape(text[done:start]), Markup("<mark>{}</mark>").format(text[start:end])]
        done = end
    return Markup().join([*parts, text[done:]])
