"""How many planted slips and copies the audit finds, and what it costs on a whole class.

ANSWERS is a CSV file of real marked answers, with the columns question, mark and answer.
copydetect is run on the same code if it is installed.
"""

import argparse
import random
import tempfile
from collections.abc import Iterator
from importlib.util import find_spec
from itertools import combinations
from pathlib import Path

import pandas as pd

from autograder.desk.audit.alike import Comparison, Text, Work
from autograder.desk.audit.second_look import MarkedAnswer, judge_marks
from autograder.store.standing import Grade
from benchmarks.audit.classes import banked_code, honest_code, with_copies
from benchmarks.audit.course import marked_course
from benchmarks.commands.running import peak_megabytes, seconds

SIZE, COPIES, TRIALS = 300, 20, 10
ASSIGNMENTS = ("algae", "clustering", "density", "evaluation", "iris")
Pairs = set[frozenset[str]]


def slips(answers: pd.DataFrame, size: int, rng: random.Random) -> str:
    """Swap 2% of the marks between zero and full, and count those that are listed."""
    found = planted = 0
    for _ in range(TRIALS):
        questions, swapped = [], set()
        for name, rows in answers.groupby("question"):
            most, sample = rows["mark"].max(), rows.sample(size, random_state=rng.getrandbits(30))
            extremes = [n for n, mark in enumerate(sample["mark"]) if mark in (0, most)]
            chosen = rng.sample(extremes, int(0.02 * size + rng.random()))
            swapped |= {(str(name), str(number)) for number in chosen}
            marks = [most - m if n in chosen else m for n, m in enumerate(sample["mark"])]
            grades = [Grade("hw", str(name), "written", most, manual=mark) for mark in marks]
            pairs = enumerate(zip(grades, sample["answer"], strict=True))
            questions.append([MarkedAnswer(str(n), grade, text, "") for n, (grade, text) in pairs])
        listed = {(o.answer.grade.name, o.answer.student) for o in judge_marks(questions)[0]}
        found, planted = found + len(listed & swapped), planted + len(swapped)
    return f"Slips among {size} students: {found} of {planted} listed ({found / planted:.0%})."


def listed_pairs(works: dict[str, Work]) -> Pairs:
    groups = Comparison(works, {}, []).likenesses
    return {frozenset(pair) for group in groups for pair in combinations(group.students, 2)}


def copydetect_ranking(works: dict[str, Work]) -> list[tuple[float, frozenset[str]]]:
    from copydetect import CopyDetector

    with tempfile.TemporaryDirectory() as folder:
        for student, work in works.items():
            Path(folder, f"{student}.py").write_text("\n\n".join(t.source for t in work.values()))
        detector = CopyDetector(test_dirs=[folder], extensions=["py"], silent=True, autoopen=False)
        detector.run()
    names = [Path(path).stem for path in detector.test_files]
    shares = detector.similarity_matrix.max(axis=2)
    pairs = combinations(range(len(names)), 2)
    ranked = [(max(shares[i, j], shares[j, i]), frozenset({names[i], names[j]})) for i, j in pairs]
    return sorted(ranked, key=lambda pair: -pair[0])


def copies(title: str, honest: dict[str, Work], rng: random.Random, peer: bool) -> Iterator[str]:
    def counted(listed: Pairs) -> str:
        return f"{len(listed & planted)} of {len(planted)} | {len(listed - planted)}"

    works, planted = with_copies(honest, COPIES, rng)
    yield f"| {title} | {counted(listed_pairs(works))} | {len(listed_pairs(honest))} |"
    if peer:
        ranking = copydetect_ranking(works)
        above = {pair for share, pair in ranking if share > 0.33}
        yield f"| ... copydetect, at its own threshold | {counted(above)} | |"
        top = {pair for _, pair in ranking[: COPIES + 5]}
        yield f"| ... copydetect, its top {COPIES + 5} | {counted(top)} | |"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.audit", description=__doc__)
    parser.add_argument("answers", type=pd.read_csv, metavar="ANSWERS")
    parser.add_argument("--seed", type=int, default=2027)
    parser.add_argument("--time", type=int, nargs="*", metavar="STUDENTS", help="only time these")
    options = parser.parse_args()
    answers, rng = options.answers, random.Random(options.seed)
    texts = {str(name): rows["answer"].tolist() for name, rows in answers.groupby("question")}
    if options.time:
        for size in options.time:
            with tempfile.TemporaryDirectory() as folder:
                marked_course(Path(folder), texts, size, rng)
                for command in (["audit", "hw"], ["review", "hw"], ["export", "hw"], ["export"]):
                    took = seconds(Path(folder), "course", *command)
                    peak = peak_megabytes(Path(folder), "course", *command)
                    print(
                        f"course {' '.join(command)}, {size} students: {took:.1f} s, {peak:.0f} MB"
                    )
        return

    print(slips(answers, SIZE, rng), slips(answers, 20, rng), sep="\n")
    print("\n| Class of 300 | Copies found | Other pairs | Pairs with no copies planted |")
    print("|---|--:|--:|--:|")
    for names in [*combinations(texts, 1), *list(combinations(texts, 3))[::4]]:
        drawn = {name: rng.sample(texts[name], SIZE) for name in names}
        works = {f"s{n}": {q: Text(drawn[q][n], False) for q in names} for n in range(SIZE)}
        print(*copies(f"Real answers to {', '.join(names)}", works, rng, False), flush=True)
    for assignment in ASSIGNMENTS:
        banked = banked_code(assignment)
        works = {f"s{number}": honest_code(banked, rng) for number in range(SIZE)}
        peer = assignment == "iris" and find_spec("copydetect") is not None
        print(*copies(f"Code for {assignment}", works, rng, peer), sep="\n", flush=True)


if __name__ == "__main__":
    main()
