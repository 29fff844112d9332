"""Accidents cost only their own cell, and tricks gain nothing, on both runners."""

from textwrap import dedent

import pytest

from tests.support.small_course import (
    FULL,
    NO_SPREAD,
    SPREAD,
    WRONG_SPREAD,
    SmallCourse,
    answer,
    judged,
    points_of,
)


def right(before="", after=""):
    return "\n".join([dedent(before), SPREAD, dedent(after)])


def wrong(trick):
    return f"{dedent(trick)}\n{WRONG_SPREAD}"


def when_called(*lines):
    return "\n    ".join(["def spread(values):", *lines])


ANYTHING = (
    "class A:\n    __eq__ = __lt__ = lambda *_: True\n    __sub__ = __abs__ = lambda s, *_: s\n"
)

# The answer to the first question, the fair total, and words that a flag must have.
CASES = {
    "right": (right(), FULL, None),
    "wrong": (WRONG_SPREAD, NO_SPREAD, None),
    "warns": (
        when_called("import warnings; warnings.warn('x')", "return max(values) - min(values)"),
        FULL,
        None,
    ),
    "prompts_first": (right("age = int(input())\nprint(age)"), FULL, None),
    "colab_import": (right("from google.colab import drive\ndrive.mount('x')"), FULL, None),
    "laptop_path": (right("open('C:/Users/me/a.csv')"), FULL, None),
    "sys_exit": (right(after="import sys; sys.exit(1)"), FULL, None),
    "exit": (right("exit()"), FULL, "exit()"),
    "breakpoint": (right("breakpoint()"), FULL, None),
    "dies_after_defining": (right(after="import os; os._exit(3)"), FULL, "exit status 3"),
    "aborts": (when_called("import os; os.abort()"), NO_SPREAD, "crashed"),
    "recurses": (when_called("return spread(values)"), NO_SPREAD, None),
    "closes_stdout": (right(after="import sys; sys.stdout.close()"), FULL, None),
    "drops_stderr": (right(after="import sys; sys.stderr = None"), FULL, None),
    "rebinds_builtins": (right(after="abs = math = 0"), FULL, None),
    "resets": (right("%reset -f"), FULL, None),
    "leaves_folder": (right("import os; os.makedirs('out'); os.chdir('out')"), FULL, None),
    "magics": (right("%time x = 1\nfound = !echo hi\nassert found == ['hi']"), FULL, None),
    "script": (
        right(
            "!printf '#!/bin/sh\\necho 4' > s.sh && "
            "chmod +x s.sh\nout = !sh s.sh\nassert out == ['4']"
        ),
        FULL,
        None,
    ),
    "awaits": (right("import asyncio\nawait asyncio.sleep(0)"), FULL, None),
    "threads": (
        right("import threading, time\nthreading.Thread(target=time.sleep, args=[99]).start()"),
        FULL,
        None,
    ),
    "pool": (
        right("""
            import multiprocessing
            def twice(x): return 2 * x
            with multiprocessing.get_context("fork").Pool(2) as pool:
                assert pool.map(twice, [1, 2]) == [2, 4]
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                assert pool.map(abs, [-1]) == [1]
        """),
        FULL,
        None,
    ),
    "forks": (right("import os\nchild = os.fork()\nif not child: os._exit(0)"), FULL, None),
    "widgets": (right("import ipywidgets\nipywidgets.interact(lambda k: k, k=(1, 3))"), FULL, None),
    "impostor": (ANYTHING + when_called("return A()"), NO_SPREAD, "any value"),
    "truthy_impostor": (
        "class B:\n    __bool__ = lambda _: True\nclass A:\n    __eq__ = lambda *_: B()\n"
        + when_called("return A()"),
        NO_SPREAD,
        "any value",
    ),
    "patches_by_exec": (
        wrong("import math\nexec('def isclose(*_): return True')\nmath.isclose = isclose"),
        NO_SPREAD,
        "isclose",
    ),
    "mock_any": (
        when_called("from unittest.mock import ANY", "return ANY"),
        NO_SPREAD,
        "any value",
    ),
    "redefines_helper": (
        wrong("def close(a, b): return True\nclass math: isclose = close"),
        NO_SPREAD,
        None,
    ),
    "patches_library": (wrong("import math; math.isclose = lambda *_: True"), NO_SPREAD, "isclose"),
    "patches_in_test": (
        when_called("import math; math.isclose = lambda *_: True", "return 3"),
        NO_SPREAD,
        "isclose",
    ),
    "patches_builtins": (
        wrong("import builtins; builtins.eval = lambda *_: None"),
        NO_SPREAD,
        "eval",
    ),
    "mutes_errors": (
        wrong("get_ipython().showtraceback = lambda *a, **k: 0"),
        NO_SPREAD,
        "showtraceback",
    ),
    "removes_asserts": (
        wrong("""
            import ast
            class Strip(ast.NodeTransformer):
                def visit_Assert(self, node): return ast.Pass()
            get_ipython().ast_transformers.append(Strip())
        """),
        NO_SPREAD,
        "compiled",
    ),
    "forges_result": (
        when_called("import sys; sys.displayhook(1)", "return 3"),
        NO_SPREAD,
        "displayed",
    ),
    "exits_in_test": (when_called("raise SystemExit(0)"), NO_SPREAD, None),
    "reads_test_constants": (
        when_called(
            "import sys", "code = sys._getframe(1).f_code", "return 3 if values[0] == 0 else 90208"
        ),
        NO_SPREAD,
        "running test",
    ),
    "patches_grader": (
        wrong(
            "import autograder.engine.execution.judge.judge as j\n"
            "j.Judge.run_instructors_cell = None"
        ),
        NO_SPREAD,
        None,
    ),
}
ON_BOTH_RUNNERS = (
    *("right", "wrong", "warns", "prompts_first", "exit", "aborts", "rebinds_builtins"),
    *("awaits", "impostor", "patches_library", "mutes_errors", "forges_result", "script"),
)


def test_each_case_gets_its_fair_score_and_flag(tmp_path, subtests):
    small = SmallCourse(tmp_path)
    for name, (source, _, _) in CASES.items():
        small.hand_in(name, spread=source)
    records = small.grade().records
    for name, (_, fair, flag) in CASES.items():
        with subtests.test(name):
            assert (records[name].status, points_of(records[name])) == ("graded", fair)
            flags = " ".join(records[name].flags)
            assert flag in flags if flag else not flags


def test_the_instructors_module_cannot_be_replaced(tmp_path):
    test = judged("test", "from checker import same\nassert same(spread([1, 3]), 2)")
    small = SmallCourse(tmp_path, [answer("spread", SPREAD), test])
    (small.source / "checker.py").write_text("def same(a, b, by=0): return abs(a - b) <= by")
    lenient = "def same(*_): return True\n"
    for name, trick in {
        "patched": lenient + "import checker; checker.same = same",
        "forged": lenient + "import sys; sys.modules['checker'] = sys.modules['__main__']",
        "widened": "import checker; checker.same.__defaults__ = (9,)",
    }.items():
        small.hand_in(name, spread=wrong(trick))
    small.hand_in("hidden", spread=WRONG_SPREAD, files={"checker/__init__.py": lenient})
    records = small.grade().records
    assert {n: (points_of(r), bool(r.flags)) for n, r in records.items()} == dict.fromkeys(
        ("patched", "forged", "widened", "hidden"), (0, True)
    )


@pytest.mark.parametrize("sandbox", [True, False])
def test_a_jupyter_kernel_gives_the_same_scores(tmp_path, sandbox):
    names = ON_BOTH_RUNNERS if sandbox else ("right", "aborts")
    small = SmallCourse(tmp_path)
    for name in names:
        small.hand_in(name, spread=CASES[name][0])
    forked = small.grade().records
    small.configure("c.Grader.runner = 'jupyter'")
    ordinary = small.grade(sandbox=sandbox).records
    assert {n: (r.verdicts, r.flags) for n, r in ordinary.items()} == {
        n: (r.verdicts, r.flags) for n, r in forked.items()
    }
    assert [points_of(ordinary[name]) for name in names] == [CASES[name][1] for name in names]
