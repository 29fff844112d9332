"""The same work and the same test must give the same score. One that varies is a doubt."""

from collections.abc import Callable, Mapping

from autograder.notes import Note, Verdict
from autograder.store.records import Record

MOST_RERUNS = 5


def varying_scores(
    before: Record, now: Record, score_again: Callable[[], Mapping[str, Verdict]]
) -> list[Note]:
    if before.status != "graded" or before.submission_digest != now.submission_digest:
        return []
    same_tests = {
        key: before.bases[key].auto
        for key in now.verdicts
        if key in before.bases and before.bases[key].test == now.bases[key].test
    }
    known = {note.cell for note in before.notes if note.kind == "score_varies"}
    explained = {key for note in before.notes if note.kind != "score_varies" for key in note.stakes}
    changed = {
        key
        for key, score in same_tests.items()
        if score != now.verdicts[key].score and key not in known | explained
    }
    conditions = [(record.source_digest, record.environment_digest) for record in (before, now)]
    varying = changed if conditions[0] == conditions[1] else set()
    # Otherwise a new package or file may be the honest cause, and only running again can tell.
    for _ in range(MOST_RERUNS):
        if varying != changed:
            again = score_again()
            varying |= {key for key in changed if again[key].score != now.verdicts[key].score}
    return [_doubt(now, key) for key in same_tests if key in varying | known]


def _doubt(record: Record, key: str) -> Note:
    basis = record.bases[key]
    about = f"{record.submission_digest} {basis.test} {basis.auto}"
    return Note("score_varies", key, f"{basis.auto:g}", {key: basis.max_score}, about)
