from tests.support.small_course import SmallCourse, cell

ENDINGS = {
    "0.5": 0.5,
    "np.float64(1.5)": 1.5,
    "np.int64(1)": 1,
    "np.array(0.25)": 0.25,
    "np.float64(0)": 0,
    "False": 0,
    "np.False_": 0,
    "float('nan')": 0,
    "-1": 0,
    "7": 2,
    "True": 2,
    "'0.5'": 2,
    "None": 2,
    "np.zeros(3)": 2,
    "1;": 2,
    "display(1)\nassert False": 0,
    "import sys; print('careful', file=sys.stderr)": 2,
    "%time assert False": 0,
    "%%time\nassert False": 0,
    "%%capture\nassert False": 0,
    "%%capture\nassert True": 2,
    "import asyncio\nawait asyncio.sleep(0, 0.75)": 0.75,
    "import unittest\nclass T(unittest.TestCase):\n    def test(self): self.fail()\n"
    "unittest.main(argv=[''], exit=False)\nprint('done')": 0,
    "import doctest\ndoctest.TestResults(failed=1, attempted=2)": 0,
}


def test_a_tests_last_value_is_its_score(tmp_path):
    tests = [cell(source, f"t{number}", points=2) for number, source in enumerate(ENDINGS)]
    small = SmallCourse(tmp_path, [cell("import numpy as np", "setup"), *tests])
    small.hand_in("ada")
    record = small.grade().records["ada"]
    assert dict(zip(ENDINGS, (v.score for v in record.verdicts.values()), strict=True)) == ENDINGS
    assert ["above its points" in flag for flag in record.flags] == [True]
