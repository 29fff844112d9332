"""Compile every kernel ahead of its first use: `python -m course_utils._precompile`.

The machine code is kept on disk, so this is slow only once for each installation. It is safe
beside a running notebook: whichever reaches a kernel second waits, and loads the other's work.
"""

from importlib import import_module

import course_utils

_IN_LECTURE_ORDER = ("ensembles", "distances", "imputation", "evaluation", "clustering")


def compile_all() -> None:
    """Compile what the first lectures need first."""
    for name in _IN_LECTURE_ORDER:
        import_module(f"course_utils.{name}")
        course_utils.warm_up()


if __name__ == "__main__":
    compile_all()
