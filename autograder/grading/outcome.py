"""Takes one submission from its folder to everything that will be recorded about it."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from autograder.base.errors import CourseError
from autograder.base.files import Files, is_notebook, overlay
from autograder.engine.scoring import Scored, Scorer
from autograder.grading.autograded import notebook_file
from autograder.grading.handed_in import RECEIPTS, HandedIn, read_submission
from autograder.grading.settings import Settings
from autograder.notes import Held, Verdict
from autograder.store.records import Record
from autograder.store.scores import AutoScores, Entry


@dataclass(frozen=True)
class Task:
    student: str
    folder: Path
    digests: Record
    """A record that holds only what the work is being graded against."""
    is_new_attempt: bool = False
    flags: tuple[str, ...] = ()
    obstacle: str = ""
    """A reason, known beforehand, to hold it."""


@dataclass(frozen=True)
class Outcome:
    entry: Entry
    record: Record
    files: Files = field(default_factory=dict)
    """For `autograded/`."""


def grade_one(task: Task, settings: Settings, scorer: Scorer) -> Outcome:
    handed_in = HandedIn()
    try:
        if task.obstacle:
            raise Held(task.obstacle)
        handed_in = read_submission(task.folder, settings)
        return _graded(task, settings, handed_in, scorer.score(handed_in.files))
    except Held as reason:
        record = replace(task.digests, flags=[str(reason), *handed_in.flags, *task.flags])
    except CourseError:
        raise
    except Exception as error:
        # The cause may pass, so the record matches no environment and the next run tries again.
        reason_ = f"Grading failed ({type(error).__name__}: {error}). Run `course grade` again."
        record = replace(task.digests, environment_digest="", flags=[reason_, *task.flags])
    entry = Entry(task.student, handed_in.timestamp, is_new_attempt=task.is_new_attempt)
    return Outcome(entry, replace(record, status="held"))


def _graded(task: Task, settings: Settings, handed_in: HandedIn, scored: Scored) -> Outcome:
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
    record = replace(
        task.digests,
        status="graded",
        flags=[*handed_in.flags[:5], *scored.flags, *task.flags],
        repairs=scored.repairs,
        verdicts=verdicts,
        seconds=round(scored.seconds, 3),
    )
    entry = Entry(
        task.student, handed_in.timestamp, scores, frozenset(unanswered), task.is_new_attempt
    )
    return Outcome(entry, record, overlay(left, own))
