import os
import subprocess
import sys


def test_any_name_reaches_a_pipe_whatever_the_code_page(tmp_path):
    done = subprocess.run(
        [sys.executable, "-m", "autograder", "check", "Łukasz-李.ipynb"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
        capture_output=True,
    )
    assert "Łukasz-李" in (done.stdout + done.stderr).decode()
