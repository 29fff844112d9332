"""One way of timing, in Python and in R: the best mean of up to three batches of calls."""

import json
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

BATCH_SECONDS = 0.05
ENOUGH_SECONDS = 4  # One call is too few below this: memory that is new to the process is slow.

_R_SCRIPT = """
x <- read.csv("table.csv", check.names = FALSE)
{factors}
suppressMessages({{ {setup} }})
job <- function() {{ {expression} }}
clock <- function() {clock}
best <- Inf; began <- clock()
for (batch in 1:3) {{
  start <- clock(); calls <- 0
  repeat {{ answer <- job(); calls <- calls + 1; if (clock() - start >= {batch}) break }}
  best <- min(best, (clock() - start) / calls)
  if (clock() - began >= {enough}) break
}}
writeBin(c(best, as.numeric(unlist(answer))), "result.bin")
"""


class Timing(NamedTuple):
    seconds: float
    answer: Any


def time_python(job: Callable[[Any], Any], given: Any, clock: Callable[[], float]) -> Timing:
    """Time `job(given)`."""
    best, began = float("inf"), clock()
    for _ in range(3):
        start, calls = clock(), 0
        while calls == 0 or clock() - start < BATCH_SECONDS:
            answer = job(given)
            calls += 1
        best = min(best, (clock() - start) / calls)
        if clock() - began >= ENOUGH_SECONDS:
            break
    return Timing(best, answer)


def time_r(expression: str, setup: str, table: pd.DataFrame, cpu: bool) -> Timing:
    """Time an R expression on `table`, leaving out R's start, its libraries and the reading."""
    script = _R_SCRIPT.format(
        factors="\n".join(
            _as_factor(cells) for _, cells in table.select_dtypes("category").items()
        ),
        setup=setup,
        expression=expression,
        clock="sum(proc.time()[1:2])" if cpu else "as.numeric(Sys.time())",
        batch=BATCH_SECONDS,
        enough=ENOUGH_SECONDS,
    )
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        table.to_csv(folder / "table.csv", index=False, na_rep="NA")
        (folder / "job.R").write_text(script, encoding="utf-8")
        done = subprocess.run(["Rscript", "job.R"], cwd=folder, capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(f"R failed on {expression}:\n{done.stderr}")
        result = np.fromfile(folder / "result.bin")
    return Timing(result[0], result[1] if len(result) == 2 else result[1:])


def _as_factor(cells: pd.Series) -> str:
    column = f"x[[{json.dumps(cells.name)}]]"
    levels = ", ".join(json.dumps(str(level)) for level in cells.cat.categories)
    return f"{column} <- factor({column}, c({levels}), ordered = {str(cells.cat.ordered).upper()})"
