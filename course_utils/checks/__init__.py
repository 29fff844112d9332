"""Checks for exercises: a failure says what came back, what was wanted and the likely mistake.

Examples
--------
>>> from course_utils import checks
>>> def centre(values):
...     return sorted(values)[len(values) // 2]
>>> @checks.on("centre")
... def visible_checks():
...     got = checks.call(centre, [0, 11, 1])
...     checks.close(got, 1, mistakes={"That is the mean. Which statistic ignores outliers?": 4})
centre: the visible checks pass.
"""

from course_utils.checks._calls import call, case, draw, on, question, your_answers
from course_utils.checks._failure import CheckFailed, require
from course_utils.checks._frames import same_frame
from course_utils.checks._models import (
    Spy,
    default_settings,
    fits_of,
    model_kind,
    rows_unused,
    target_unused,
    trained_on,
)
from course_utils.checks._partitions import partition, same_partition
from course_utils.checks._plots import labelled, new_axes, plotted
from course_utils.checks._random import average, equally_likely, seeded
from course_utils.checks._scoring import score
from course_utils.checks._values import close, entries, entry, equal, flat, indices, numbers, parts

__all__ = [
    "CheckFailed",
    "Spy",
    "average",
    "call",
    "case",
    "close",
    "default_settings",
    "draw",
    "entries",
    "entry",
    "equal",
    "equally_likely",
    "fits_of",
    "flat",
    "indices",
    "labelled",
    "model_kind",
    "new_axes",
    "numbers",
    "on",
    "partition",
    "parts",
    "plotted",
    "question",
    "require",
    "rows_unused",
    "same_frame",
    "same_partition",
    "score",
    "seeded",
    "target_unused",
    "trained_on",
    "your_answers",
]
