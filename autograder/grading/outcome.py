"""Takes one submission from its folder to everything that will be recorded about it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from autograder.base.errors import CourseError
from autograder.base.files import is_notebook, overlay
from autograder.engine.scoring import Scorer
from autograder.engine.scoring.reruns import Run
from autograder.grading.autograded import notebook_file
from autograder.grading.bases import bases_of
from autograder.grading.handed_in import RECEIPTS, HandedIn, read_submission
from autograder.grading.settings import Settings
from autograder.grading.variation import varying_scores
from autograder.notes import Held, Note, Verdict
from autograder.store.records import Record, read_record
from autograder.store.runs import read_run, write_run
from autograder.store.scores import AutoScores, Outcome

MOST_FILE_NOTES = 5


@dataclass(frozen=True)
class Task:
    student: str
    digests: Record
    """A record that holds only what the work is being graded against."""
    tests: Mapping[str, str]
    """A digest of each test."""
    is_enrolled: bool
    is_same_work: bool | None
    run_key: str
    """What must be the same for the last run of this work to shorten this one."""
    may_reuse_run: bool
    keeps_run: bool


def grade_one(task: Task, settings: Settings, scorer: Scorer) -> Outcome:
    handed_in = HandedIn()
    # These causes may pass, so the record matches no environment and the next run tries again.
    record = replace(task.digests, environment_digest="", notes=[Note("not_enrolled")])
    try:
        if task.is_enrolled:
            folder = settings.course.folder("submitted", settings.assignment, task.student)
            handed_in = read_submission(folder, settings)
            return _graded(task, settings, handed_in, scorer)
    except Held as reason:
        record = replace(task.digests, notes=[reason.note, *handed_in.notes[:MOST_FILE_NOTES]])
    except CourseError:
        raise
    except Exception as error:
        cause = Note("grading_failed", detail=f"{type(error).__name__}: {error}")
        record = replace(record, notes=[cause])
    return Outcome(
        task.student,
        replace(record, status="held"),
        handed_in.timestamp,
        is_same_work=task.is_same_work,
    )


def _graded(task: Task, settings: Settings, handed_in: HandedIn, scorer: Scorer) -> Outcome:
    where = settings.course, settings.assignment, task.student, task.run_key
    earlier = read_run(*where, Run) if task.may_reuse_run else None
    scored = scorer.score(handed_in.files, earlier=earlier)
    if task.keeps_run:
        write_run(*where, scored.run)
    scores: AutoScores = {}
    verdicts: dict[str, Verdict] = {}
    unanswered: set[str] = set()
    for master in settings.masters:
        notebook = scored.notebooks.get(master.name)
        if notebook is None:
            absent = Verdict(0.0, "This notebook was not handed in.", "Not handed in")
            verdicts |= {f"{master.name}/{test.name}": absent for test in master.tests}
            scores |= {f"{master.name}/{cell.name}": 0.0 for cell in master.cells if cell.name}
            continue
        verdicts |= {f"{master.name}/{name}": v for name, v in notebook.verdicts.items()}
        for cell in notebook.repaired.cells:
            if cell.master and cell.is_unanswered:
                unanswered.add(f"{master.name}/{cell.master.name}")
    scores |= dict.fromkeys(unanswered, 0.0) | {key: v.score for key, v in verdicts.items()}

    own = {f"{name}.ipynb": notebook_file(each) for name, each in scored.notebooks.items()}
    own |= {name: handed_in.files[name] for name in RECEIPTS if name in handed_in.files}
    left = {n: c for n, c in scored.files.items() if not is_notebook(n) and n not in RECEIPTS}
    on_files = [replace(note, stakes=scored.lost) for note in handed_in.notes[:MOST_FILE_NOTES]]
    record = replace(
        task.digests,
        status="graded",
        notes=[*on_files, *scored.notes],
        verdicts=verdicts,
        seconds=round(scored.seconds, 3),
        bases=bases_of(settings, task.tests, handed_in.files, scored, scores),
    )
    if before := read_record(settings.course, settings.assignment, task.student):
        record.notes.extend(
            varying_scores(
                before, record, lambda: scorer.score(handed_in.files, hide_tests=False).verdicts
            )
        )
    files = overlay(left, own)
    return Outcome(
        task.student,
        record,
        handed_in.timestamp,
        scores,
        frozenset(unanswered),
        files,
        task.is_same_work,
    )
