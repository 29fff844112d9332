"""Print a Markdown table of each algorithm's time beside R's and the best Python peer's.

R is used if `Rscript` is on PATH, and a peer if it can be imported. The exit status is 1 if any
answers disagree.
"""

import argparse
import shutil
import sys
import time

import course_utils
from benchmarks.algorithms import clustering_cases, ensemble_cases
from benchmarks.algorithms.case import Case
from benchmarks.algorithms.compiling import compiling_table
from benchmarks.algorithms.large_cases import large_cases
from benchmarks.algorithms.memory import memory_table
from benchmarks.algorithms.timing import Timing, time_python, time_r

HEADER = """\
| Job | Rows | Ours, DataFrame | Ours, array | R | Speed-up | Best peer | Speed-up | Answers |
|---|--:|--:|--:|--:|--:|---|--:|---|"""


def duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{1000 * seconds:.3g} ms"


def measure(case: Case, scale: int, cpu: bool) -> tuple[list[str], bool]:
    """Return the cells of one row, and whether every answer agreed with ours."""
    clock = time.process_time if cpu else time.perf_counter
    frame = case.data(scale)
    ours = time_python(case.ours, case.prepare(frame), clock)
    others: dict[str, Timing] = {}
    if case.arrays:
        others["array"] = time_python(case.ours, case.prepare(frame.to_numpy()), clock)
    if case.r and scale in case.r_scales and shutil.which("Rscript"):
        others["R"] = time_r(case.r, case.r_setup, frame, cpu)
    peers = {}
    for peer in case.peers:
        if scale in peer.scales:
            try:
                peers[peer.name] = time_python(peer.run, peer.prepare(frame), clock)
            except ModuleNotFoundError as error:
                print(f"Left out {peer.name}: {error}", file=sys.stderr)

    def beside(other: Timing | None, name: str = "") -> list[str]:
        if other is None:
            return ["", ""]
        return [f"{name} {duration(other.seconds)}".strip(), f"{other.seconds / ours.seconds:.1f}x"]

    best = min(peers, key=lambda name: peers[name].seconds, default="")
    compared = others | peers
    differing = [name for name, t in compared.items() if not case.agree(ours.answer, t.answer)]
    verdict = "agree" if compared.keys() - {"array"} else ""
    return [
        *(case.name, f"{len(frame):,}", duration(ours.seconds), beside(others.get("array"))[0]),
        *beside(others.get("R")),
        *beside(peers.get(best), best),
        f"DIFFER: {', '.join(differing)}" if differing else verdict,
    ], not differing


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.algorithms", description=__doc__)
    parser.add_argument(
        "--only", default="", help="run the jobs with this in their name, 'memory' or 'compiling'"
    )
    parser.add_argument("--scales", default="1,10,100", help="multiples of the lecture's size")
    parser.add_argument("--share", type=float, default=1, help="of the rows of the large jobs")
    parser.add_argument("--cpu", action="store_true", help="count CPU time, for a busy machine")
    options = parser.parse_args()
    scales = [int(scale) for scale in options.scales.split(",")]
    only = options.only.lower()
    cases = clustering_cases.CASES + ensemble_cases.CASES + large_cases(options.share)
    cases = [case for case in cases if only in case.name.lower()]
    if not cases and only not in ("memory", "compiling"):
        parser.error(f"no job has {options.only!r} in its name")
    if not shutil.which("Rscript"):
        print("Rscript is not on PATH, so R is left out.", file=sys.stderr)

    course_utils.warm_up()
    all_agree = True
    if cases:
        print(HEADER)
    for case in cases:
        for scale in (scale for scale in scales if scale in case.scales):
            cells, agreed = measure(case, scale, options.cpu)
            all_agree &= agreed
            print(f"| {' | '.join(cells)} |", flush=True)
    if only == "memory" or (not only and 100 in scales):
        print("", *memory_table(), sep="\n")
    if only == "compiling" or (not only and 100 in scales):
        print("", *compiling_table(options.cpu), sep="\n")
    return 0 if all_agree else 1


if __name__ == "__main__":
    sys.exit(main())
