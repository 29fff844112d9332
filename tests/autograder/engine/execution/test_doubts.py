"""A lost mark is the student's own, or it is a doubt. What costs nothing asks for no attention."""

import json
import os
import random
import subprocess
import sys

import numpy as np
import pytest

from autograder.notes import Held
from tests.support.small_course import (
    FULL,
    NO_ABOVE,
    NO_SPREAD,
    NO_TOTAL,
    SPREAD,
    TOTAL,
    WRONG_ABOVE,
    WRONG_SPREAD,
    SmallCourse,
    add_after,
    answer,
    cell,
    flags_of,
    judged,
    questions,
    total_of,
)

BLANK = "YOUR ANSWER HERE"
NEWER = "d = {'a': 1}\nprint(f'{d['a']}')"
ON_SPREAD, ON_TOTAL, ON_ESSAY = {"work/test_spread": 1}, {"work/test_total": 4}, {"work/essay": 3}


@pytest.fixture(scope="module")
def score(tmp_path_factory):
    cells = [cell("import numpy as np, pandas as pd", "libraries"), *questions()]
    small = SmallCourse(tmp_path_factory.mktemp("course"), cells)
    (small.source / "data").mkdir()
    (small.source / "data/rain.csv").write_text("1\n2\n3\n")
    (small.source / "helper.py").write_text("UNIT = 1\n")
    with small.scorer() as score:
        yield score


def doubts(scored):
    return {note.kind: note.stakes for note in scored.notes if note.weight == "doubt"}


def spread_with(line, before=""):
    return f"{before}\ndef spread(v):\n    {line}\n    return max(v) - min(v)"


PATHS = (
    *("Data/Rain.CSV", "data\\rain.csv", ".\\DATA\\rain.csv", "rain.csv", "../data/rain.csv"),
    *("C:\\Users\\me\\hw\\data\\rain.csv", "/Users/me/Desktop/rain.csv", "/content/rain.csv"),
    *("/content/drive/MyDrive/hw/data/rain.csv", "drive/My Drive/rain.csv", "~/Downloads/rain.csv"),
)
READERS = (
    *("sum(map(int, open(path)))", "pd.read_csv(path, header=None)[0].sum()", "mine.read(path)"),
    *("np.loadtxt(path).sum()", "len(Path(path).expanduser().resolve().read_bytes())"),
)


def test_a_path_that_names_one_file_finds_it(score):
    reads = f"for path in {PATHS!r}:\n    assert [{', '.join(READERS)}] == [6] * 5, path"
    files = {"mine.py": "def read(path): return sum(map(int, open(file=path)))"}
    scored = score(spread=f"import mine\nfrom pathlib import Path\n{reads}\n{SPREAD}", files=files)
    errors = [o for r in scored.notebooks["work"].results for o in r.outputs if "ename" in o]
    assert (errors, total_of(scored), flags_of(scored)) == ([], FULL, "")


@pytest.mark.parametrize(
    "line",
    [
        "os.chdir('C:/Users/me/hw/Data'); assert os.listdir() == ['rain.csv']; os.chdir('..')",
        "os.chdir('/content/drive/MyDrive/hw'); open('few.txt')",
        "assert len(glob.glob('/content/drive/MyDrive/hw/data/*.csv')) == 1",
        "sys.path.append('/content/drive/MyDrive/hw/lib'); import tools",
        "open('DATA\\\\out.txt', 'w').close(); open('data/out.txt')",
        "assert open('new.txt', 'w').name == 'new.txt'",
        "assert not glob.glob(os.path.expanduser('~/.a/*'))",
        "assert not os.path.exists('out/few.txt'); shutil.copy('data/rain.csv', 'rain.csv')",
        "shutil.copy2('few.txt', '/tmp/a'); os.system('mv /tmp/a /tmp/b'); open('/tmp/b')",
        "assert not os.path.exists('/tmp/few.txt'); pd.Series([1]).to_csv('/t' + 'mp/few.txt')",
    ],
)
def test_folders_and_new_files_work_as_at_home(score, line):
    source = (
        f"import glob, os, shutil, sys\ndef prepare():\n    {line}\n    return 0\nzero = prepare()"
    )
    score()
    score.runs = 0
    scored = score(spread=spread_with("zero", source), files={"lib/tools.py": ""})
    assert (total_of(scored), flags_of(scored), score.runs) == (FULL, "", 1)


# The cells and files handed in, the total, and each doubt with its stakes.
CASES = {
    "module": ({"spread": spread_with("import absent")}, NO_SPREAD, "missing_module", ON_SPREAD),
    "module, caught": (
        {"spread": spread_with("fast.go", "try: import fast\nexcept ImportError: fast = None")},
        *(NO_SPREAD, "missing_module", ON_SPREAD),
    ),
    "module, through a variable": (
        {"spread": spread_with("u", "from absent import *\nu = unit()"), "above": WRONG_ABOVE},
        *(4, "missing_module", ON_SPREAD),
    ),
    "module of no account": (
        {"spread": f"from google.colab import drive\ndrive.mount('/content')\n{WRONG_SPREAD}"},
        NO_SPREAD,
    ),
    "newer syntax": (
        {"spread": f"{SPREAD}\n{NEWER}", "above": WRONG_ABOVE},
        *(4, "newer_syntax", ON_SPREAD),
    ),
    "newer syntax in a module": (
        {"spread": "from mine import spread", "files": {"mine.py": f"type V = int\n{SPREAD}"}},
        *(NO_SPREAD, "newer_syntax", ON_SPREAD),
    ),
    "plain syntax error": ({"spread": f"{SPREAD}\nprint(f'{{1}}'"}, NO_SPREAD),
    "network": (
        {"spread": spread_with("socket.socket()", "import socket")},
        *(NO_SPREAD, "refused", ON_SPREAD),
    ),
    "refusal of no account": ({"above": f"open('/out.txt', 'w')\n{WRONG_ABOVE}"}, NO_ABOVE),
    "file that a command could not make": (
        {"spread": spread_with("open('got')", "!touch /got && touch got")},
        *(NO_SPREAD, "refused", ON_SPREAD),
    ),
    "laptop file": (
        {"spread": spread_with("u", "u = pd.read_csv('C:/Users/me/units.csv')")},
        *(NO_SPREAD, "missing_file", ON_SPREAD),
    ),
    "two files of that name": (
        {"spread": spread_with("open('rain.csv')"), "files": {"old/rain.csv": "0"}},
        *(NO_SPREAD, "missing_file", ON_SPREAD),
    ),
    "misspelt import": ({"spread": spread_with("from json import lods")}, NO_SPREAD),
    "misspelt file": ({"spread": spread_with("open('rian.csv')")}, NO_SPREAD),
    "input": ({"spread": spread_with("n", "n = input()")}, NO_SPREAD, "asked_for_input", ON_SPREAD),
    "edited module": (
        {
            "spread": "from helper import spread",
            "above": WRONG_ABOVE,
            "files": {"helper.py": SPREAD},
        },
        *(4, "edit_discarded", ON_SPREAD),
    ),
    "edit of no account": ({"above": WRONG_ABOVE, "files": {"few.txt": "3\n"}}, NO_ABOVE),
    "function that rewrites the data": (
        {"total": "def total(path):\n    open(path, 'w').write('0')\n    return 0"},
        NO_TOTAL,
    ),
    "photograph": (
        {"essay": BLANK, "files": {"scan 1.JPG": "x"}},
        *(FULL, "blank_beside_file", ON_ESSAY),
    ),
    "export": ({"essay": BLANK, "files": {"work.html": "x", "timestamp.txt": "x"}}, FULL),
    "own figure": (
        {"essay": BLANK, "total": f"{TOTAL}\nopen('a.' + 'png', 'w')", "files": {"a.png": "x"}},
        FULL,
    ),
    "answer in a script": (
        {"total": "", "files": {"q3.py": TOTAL}},
        *(NO_TOTAL, "blank_beside_file", ON_TOTAL),
    ),
    "tampering": (
        {"spread": f"math.isclose = lambda *_: True\n{WRONG_SPREAD}"},
        *(NO_SPREAD, "replaced", {"work/test_above": 2} | ON_TOTAL),
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_a_doubt_is_raised_only_for_the_points_that_it_may_have_cost(score, name):
    work, total, *doubt = CASES[name]
    scored = score(**work)
    assert (total_of(scored), doubts(scored)) == (total, dict([doubt] if doubt else []))
    assert doubt or not flags_of(scored)


def test_another_version_is_a_doubt_where_it_could_earn_more(score, tmp_path):
    better = json.dumps(SmallCourse(tmp_path).solved)
    scored = score(spread=WRONG_SPREAD, files={"final.ipynb": better})
    assert doubts(scored) == {"other_version": ON_SPREAD}


def test_a_function_from_a_newer_python_is_told_from_a_misspelt_one(score):
    def saved_by_a_newer_python(notebook):
        notebook["metadata"]["language_info"] = {"name": "python", "version": "3.99.0"}

    source = spread_with("math.later_on")
    assert doubts(score(spread=source)) == {}
    assert doubts(score(saved_by_a_newer_python, spread=source)) == {"missing_name": ON_SPREAD}


def test_a_repair_quotes_no_hidden_input(score):
    scored = score(spread=spread_with("open(f'/content/{v}/few.txt')"))
    assert total_of(scored) == FULL
    assert "90210" not in str(scored.notes)


def test_a_kernel_that_passes_the_control_test_is_held(score):
    forges = """
        async def passes(*_, **__): return {}
        get_ipython().ask_exit.__closure__[0].cell_contents.run_instructors_cell = passes
    """
    with pytest.raises(Held, match="must fail"):
        score(spread=forges)


DRAWS = (
    "import random\n(random.random(), random.Random().random(), np.random.rand(), "
    "np.random.default_rng().random(), pd.Series(range(999)).sample().item(), hash('a'))"
)


def drawn(score, *edits, **answers):
    results = score(add_after("essay", DRAWS), *edits, **answers).notebooks["work"].results
    return eval(results[-1].outputs[0]["data"]["text/plain"])


def test_draws_are_the_same_each_time_whatever_another_question_drew(score):
    first = drawn(score)
    assert drawn(score, add_after("setup", DRAWS), spread=f"{DRAWS}\n{SPREAD}") == first
    assert len(set(first)) == len(first)


def test_a_notebooks_own_seed_holds_across_cells(score):
    seeded = drawn(score, add_after("setup", "import random; random.seed(1); np.random.seed(1)"))
    assert (seeded[0], seeded[2]) == (random.Random(1).random(), np.random.RandomState(1).rand())


def test_the_workers_of_a_pool_do_not_draw_alike(score):
    pool = """
        import multiprocessing, random
        def draw(_): return random.random(), np.random.default_rng().random()
        with multiprocessing.get_context("fork").Pool(1, maxtasksperchild=1) as pool:
            a, b = pool.map(draw, [0, 1], 1)
    """
    assert (
        total_of(score(add_after("setup", pool), spread=spread_with("assert not set(a) & set(b)")))
        == FULL
    )


def test_a_test_sees_the_original_of_a_file_that_its_call_changed(tmp_path):
    test = judged("test", "assert total() == int(open('few.txt').readline())")
    with SmallCourse(
        tmp_path, [answer("total", "def total():\n    return 1"), test]
    ).scorer() as score:
        forged = score(total="def total():\n    open('few.txt', 'w').write('7')\n    return 7")
        saves = score(total="def total():\n    open('few.txt', 'w').write('7')\n    return 1")
    assert (total_of(forged), total_of(saves)) == (0, 1)


def test_other_load_fails_no_answer_but_a_sleeper_still_ends(tmp_path):
    spin = "import time\nend = time.{0}() + {1}\nwhile time.{0}() < end: pass\n".format
    small = SmallCourse(tmp_path, config="c.Execute.timeout = 1")
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        with small.scorer() as score:
            assert "ran past 1 s" in flags_of(score(spread="import time; time.sleep(60)"))
            others = [subprocess.Popen([sys.executable, "-c", spin("time", 60)]) for _ in range(3)]
            try:
                assert total_of(score(spread=spin("process_time", 0.6) + SPREAD)) == FULL
            finally:
                for other in others:
                    other.kill()
                    other.wait()
    finally:
        os.sched_setaffinity(0, cores)


def test_a_notebook_with_no_code_needs_no_kernel(tmp_path):
    essay = cell("Because.", "essay", kind="markdown", solution=True, points=3)
    small = SmallCourse(tmp_path, [essay])
    small.write_master([essay], kernel="absent")
    small.hand_in("ada", add_after("essay", "1 + 1"))
    assert small.grade().records["ada"].status == "graded"
