"""Measure each command and algorithm beside its peer, and check that their answers agree.

Prints Markdown tables, and exits with 1 if any answers differ. Run it on an idle machine.
`otter` and `Rscript` are used if they are on PATH.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from autograder.base import materials
from benchmarks.commands import grading, studying

WITH_CLASSES = {
    "grade": grading.against_stock,
    "assignments": grading.our_assignments,
    "peers": grading.other_graders,
    "scale": grading.large_classes,
}
WITHOUT = {
    "check": studying.checking,
    "verify": studying.verifying,
    "cold": studying.first_lectures,
}
ASSIGNMENTS = sorted(path.stem for path in materials.ASSIGNMENTS.glob("*/*.ipynb"))
GROUPS = [*WITH_CLASSES, *WITHOUT, "algorithms"]


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=GROUPS, default=GROUPS)
    parser.add_argument("--students", type=int, default=100)
    parser.add_argument("--sample", type=int, default=20, help="students for the slow peers")
    parser.add_argument("--assignments", nargs="+", choices=ASSIGNMENTS, default=ASSIGNMENTS)
    options = parser.parse_args()

    all_agree = True
    print("| What | Ours | Peer | Result | Target | Answers |\n|---|--:|---|--:|---|---|")
    for group in (group for group in options.only if group != "algorithms"):
        with tempfile.TemporaryDirectory() as name:
            sample = min(options.sample, options.students)
            plan = grading.Plan(Path(name), options.students, sample, options.assignments)
            for row in (
                WITHOUT[group](Path(name)) if group in WITHOUT else WITH_CLASSES[group](plan)
            ):
                print(row, flush=True)
                all_agree &= row.agrees is not False
    if "algorithms" in options.only:
        print(flush=True)
        all_agree &= subprocess.call([sys.executable, "-m", "benchmarks.algorithms"]) == 0
    return 0 if all_agree else 1


if __name__ == "__main__":
    sys.exit(main())
