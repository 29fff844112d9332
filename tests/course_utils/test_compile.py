"""Kernels and their cache, in processes of their own."""

import subprocess
import sys

KERNEL = """
from course_utils._compile import kernel
{imports}
@kernel
def {name}():
    return {value}
"""

PARTS = """
import numpy as np
from numba import float64
from course_utils._compile import lean_kernel
from course_utils._linking import inner_kernel, load_kernels, optional_kernel

@inner_kernel
def total(values):
    result = 0.0
    for value in values:
        result += value
    return result

@optional_kernel(float64(float64[::1]))
def mean(values):
    return total(values) / len(values)

@lean_kernel
def summary(values, wants_mean):
    return mean(values) if wants_mean else total(values)

values = np.arange(4.0)
print(summary(values, False), len(summary.stats.cache_misses))
try:
    summary(values, True)
except RuntimeError as error:
    print(error)
load_kernels(mean)
print(summary(values, True))
"""


def test_an_update_to_a_called_kernel_reaches_its_cached_caller(tmp_path):
    caller = KERNEL.format(imports="from inner import inner", name="outer", value="inner()")
    (tmp_path / "outer.py").write_text(caller)
    for value in (1, 22):
        (tmp_path / "inner.py").write_text(KERNEL.format(imports="", name="inner", value=value))
        command = [sys.executable, "-c", "from outer import outer; print(outer())"]
        assert int(subprocess.check_output(command, cwd=tmp_path)) == value


def test_of_two_processes_one_compiles_and_both_reach_the_parts_of_a_kernel(tmp_path):
    (tmp_path / "parts.py").write_text(PARTS)
    command = [sys.executable, "-c", "import parts"]
    both = [
        subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) for _ in "ab"
    ]
    assert sorted(process.communicate()[0] for process in both) == [
        f"6.0 {n_compiled}\nparts.mean was not loaded.\n1.5\n" for n_compiled in (0, 1)
    ]
