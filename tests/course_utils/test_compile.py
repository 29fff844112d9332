import subprocess
import sys

KERNEL = """
from course_utils._compile import kernel
{imports}
@kernel
def {name}():
    return {value}
"""


def test_an_update_to_a_called_kernel_reaches_its_cached_caller(tmp_path):
    caller = KERNEL.format(imports="from inner import inner", name="outer", value="inner()")
    (tmp_path / "outer.py").write_text(caller)
    for value in (1, 22):
        (tmp_path / "inner.py").write_text(KERNEL.format(imports="", name="inner", value=value))
        command = [sys.executable, "-c", "from outer import outer; print(outer())"]
        assert int(subprocess.check_output(command, cwd=tmp_path)) == value
