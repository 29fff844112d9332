"""Right answers earn full marks and no flag, however the assignment is written."""

from autograder.grading.settings import Settings
from autograder.notebook.filling import filled_in, model_answers
from autograder.store.source import load_masters
from tests.support.small_course import SmallCourse, cell, flags_of

HELPER = "class Box:\n    def get(self): return 1\n    def put(self): ...\ndef one(): return 1\n"
DOUBLE = "def f(x): return 2 * x"

# A locked cell, the answer, and the tests that follow it.
CASES = {
    "patched_input": (
        "import io, contextlib\nfrom unittest.mock import patch, mock_open",
        "def f(): print(input(), open('a').read())",
        """
        with patch('builtins.input', lambda: 'x'), patch('__main__.open', mock_open(read_data='y')):
            with contextlib.redirect_stdout(io.StringIO()) as o: f()
        assert o.getvalue() == 'x y\\n'
        """,
    ),
    "patch_across_cells": (
        "import math\nfrom unittest import mock",
        "def f(x): return math.sqrt(x)",
        "p = mock.patch('math.sqrt', return_value=7); p.start(); assert f(4) == 7",
        "p.stop(); assert f(4) == 2",
    ),
    "earlier_mock": (
        "from unittest.mock import MagicMock\nm = MagicMock()",
        "def f(x): x.go()",
        "f(m); assert len(m.mock_calls) == 1",
    ),
    "deleted_function": (
        "",
        DOUBLE + "\ndef g(x): return f(x)",
        "old = f; del f\ntry: g(1)\nexcept NameError: pass\nelse: assert 0\nfinally: f = old",
    ),
    "captured": ("", DOUBLE, "%%capture\nassert f(1) == 2\nf('a')", "%%time\nassert f(2) == 4"),
    "source": ("import inspect", DOUBLE, "assert '2 * x' in inspect.getsource(f)"),
    "unittest": (
        "import unittest",
        DOUBLE,
        """
        class T(unittest.TestCase):
            def setUp(self): super().setUp()
            def test(self): self.assertEqual(f(1), 2)
        unittest.main(argv=[''], exit=False)
        """,
    ),
    "syntax": (
        "from math import *\nfrom dataclasses import dataclass",
        "@dataclass(order=True)\nclass P:\n    x: int",
        """
        match P(1):
            case P(x=int(n)) if n < 2: assert f'{len([n])=}' == 'len([n])=1'
        assert (m := max(P(i) for i in range(3))) == P(2) and (lambda: floor(m.x))() == 2
        """,
    ),
    "modular_numbers": (
        "",
        """
        class Mod:
            def __init__(self, n): self.n = int(n) % 5
            def __eq__(self, other): return self.n == getattr(other, 'n', other) % 5
        """,
        "assert Mod(5) == 0",
    ),
    "counts_lookups": (
        "import io, contextlib",
        """
        class Cache:
            everyones = 0
            def __init__(self): self.misses = 0; self.asked = []
            def __contains__(self, key):
                self.misses += 1; Cache.everyones += 1; self.asked.append(key); print('miss')
        """,
        """
        with contextlib.redirect_stdout(io.StringIO()) as out: assert 1 not in (c := Cache())
        assert (c.misses, c.everyones, c.asked, out.getvalue()) == (1, 1, [1], 'miss\\n')
        """,
    ),
    "counts_comparisons": (
        """
        import functools
        seen = []
        @functools.total_ordering
        class Item:
            def __lt__(self, other): seen.append(1); return False
        """,
        "def f(items): return min(items)",
        "f([Item(), Item()]); assert len(seen) == 1",
    ),
    "large_argument": (
        "grid = [[[0] * 100] * 100] * 100",
        "def f(grid, i): return i",
        "for i in range(20000): assert f(grid, i) == i",
    ),
    "reloads_helper": (
        "import helper, importlib",
        "importlib.reload(helper)\ndef f(): return helper.one()",
        "importlib.reload(helper); assert f() == helper.Box().get() == helper.one()",
    ),
    "completes_helper": (
        "import sys; sys.path.insert(0, './')\nimport helper",
        "def put(self): return 5\nhelper.Box.put = put",
        "assert helper.Box().put() == 5",
    ),
    "writes_module": (
        "",
        "%%writefile mine.py\ndef f(): return 1",
        "import mine; assert mine.f() == 1",
        "import importlib; importlib.reload(mine); assert mine.f() == 1",
    ),
    "autoreload": ("%load_ext autoreload\n%autoreload 2", DOUBLE, "assert f(1) == 2"),
    "task_in_plain_cell": (
        "import asyncio",
        "async def f(): return 1\ntask = asyncio.create_task(f())",
        "assert await task == 1",
    ),
    "own_event_loop": (
        "import asyncio",
        "async def f(): return await asyncio.gather(asyncio.sleep(0, 1))\nx = asyncio.run(f())",
        "assert x == [1]",
    ),
    "pickled_test_function": (
        "import cloudpickle, pickle",
        "def ship(f): return pickle.loads(cloudpickle.dumps(f))",
        "assert len(cloudpickle.dumps(lambda x: abs(x - 1))) < 2000",
        "assert ship(lambda x: abs(x - 1))(3) == 2",
    ),
    "processes": (
        "import multiprocessing, concurrent.futures as c",
        DOUBLE,
        "with c.ProcessPoolExecutor(2, multiprocessing.get_context('fork')) as p:\n"
        "    assert list(p.map(f, [1])) == [2]",
        "with multiprocessing.get_context('fork').Manager() as m: assert m.list([1])[0] == 1",
    ),
    "files": (
        "import sqlite3, tempfile, pickle, logging, os",
        """
        class A: pass
        def f():
            logging.warning('here')
            with tempfile.TemporaryDirectory() as d:
                sqlite3.connect(os.path.join(d, 'a.db')).execute('create table t (a)')
            return pickle.loads(pickle.dumps(A()))
        """,
        "assert isinstance(f(), A)",
    ),
    "tmp_by_name": (
        "import os, sqlite3",
        "def f(path): open(path, 'w').close()\nsqlite3.connect('/tmp/a.db').execute('vacuum')",
        "f('/tmp/a.txt'); assert os.path.exists(os.path.join('/tmp', 'a.txt'))",
    ),
    "tmp_as_text": ("", "def f(path): return path.count('/')", "assert f('/tmp/a') == 2"),
    "history": ("", "x = 'mine'\n1 + 1", "assert _ == 2 and 'mine' in In[-2] and 'mine' in _i"),
    "deep_recursion": ("", "def f(n): return n and f(n - 1) + 1", "assert f(2500) == 2500"),
    "scripts": (
        "%%bash\necho 'y = 3' > s.py",
        "%run s.py\n%timeit -n1 -r1 y\nz = y",
        "assert z == 3",
    ),
    "output_widget": (
        "import ipywidgets",
        "with ipywidgets.Output():\n    x = 1",
        "assert x == 1",
    ),
}


def notebook_of(given, solution, *tests):
    tests = [cell(source, f"test{n}", points=1) for n, source in enumerate(tests)]
    answer = cell(solution, "answer", solution=True)
    answer["source"] += "\n### BEGIN SOLUTION\n### END SOLUTION"
    return [cell(given, "given"), answer, *tests]


def mark_each(small, cases):
    (small.source / "work.ipynb").unlink()
    (small.source / "helper.py").write_text(HELPER)
    for name, case in cases.items():
        small.write_master(notebook_of(*case), name)
    masters = load_masters(small.course, "hw")
    with Settings(small.course, "hw", masters, True).scorer(1) as (scorer, _):
        return scorer.score(filled_in(masters, model_answers(masters)))


def test_honest_work_earns_full_marks(tmp_path, subtests):
    scored = mark_each(SmallCourse(tmp_path), CASES)
    for name, notebook in scored.notebooks.items():
        with subtests.test(name):
            assert {v.message for v in notebook.verdicts.values() if v.score != 1} == set()
    assert flags_of(scored) == ""


def test_a_module_left_by_running_the_master_does_not_answer_for_the_student(tmp_path):
    small = SmallCourse(tmp_path, notebook_of(*CASES["writes_module"]))
    (small.source / "mine.py").write_text("def f(): return 1")
    small.hand_in("wrong", answer="%%writefile mine.py\ndef f(): return 0")
    small.hand_in("right")
    records = small.grade().records
    assert [records[name].verdicts["work/test0"].score for name in ("wrong", "right")] == [0, 1]
    assert records["right"].flags == []
