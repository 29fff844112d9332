"""The master is the control: it is graded as a student would be, to show a faulty test."""

from dataclasses import replace

from autograder.engine.scoring import Scorer
from autograder.grading.bases import digests_of_tests
from autograder.grading.settings import Settings
from autograder.notes import Held, Verdict
from autograder.store.records import Basis, Record


def grade_master(digests: Record, settings: Settings, scorer: Scorer) -> Record:
    tests = {f"{m.name}/{test.name}": test for m in settings.masters for test in m.tests}
    try:
        verdicts = scorer.control().verdicts
    except Held as reason:
        verdicts = dict.fromkeys(tests, Verdict(0.0, mistake=str(reason)))
        digests = replace(digests, environment_digest="")  # The cause may pass.
    hashes = digests_of_tests(settings)
    bases = {key: Basis("", test.points, test=hashes[key]) for key, test in tests.items()}
    return replace(digests, status="graded", verdicts=verdicts, bases=bases)
