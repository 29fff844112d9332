import os
import threading

from nbformat.v4 import new_notebook

from autograder.verify.schedule import (
    THREAD_SETTINGS,
    VerifyOptions,
    note_seconds,
    run_longest_first,
    usual_seconds,
)


def run(work, folder, seconds, jobs):
    notebooks, results = {}, []
    for length in seconds:
        (path := folder / str(length)).touch()
        note_seconds(notebooks.setdefault(path, new_notebook()), length)
    run_longest_first(work, notebooks, VerifyOptions(results.append, jobs, cell_seconds=1))
    return results


def test_the_longest_starts_first(tmp_path):
    started = []
    run(lambda path: started.append(path.name), tmp_path, [3, 20, 8], jobs=1)
    assert started == ["20", "8", "3"]


def test_notebooks_run_side_by_side(tmp_path):
    meeting = threading.Barrier(2, timeout=10)
    assert sorted(run(lambda path: meeting.wait(), tmp_path, [1, 2], jobs=2)) == [0, 1]


def test_kernels_get_one_thread_unless_another_count_is_asked_for(tmp_path, monkeypatch):
    def threads(path):
        return os.environ.get("OPENBLAS_NUM_THREADS")

    for name in THREAD_SETTINGS:
        monkeypatch.delenv(name, raising=False)
    assert run(threads, tmp_path, [1], jobs=1) == ["1"]
    assert threads(None) is None
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "4")
    assert run(threads, tmp_path, [1], jobs=1) == ["4"]


def test_the_noted_time_changes_only_when_it_is_far_off():
    notebook, noted = new_notebook(), []
    for seconds in (6.2, 7.9, 4.6, 30):
        note_seconds(notebook, seconds)
        noted.append(usual_seconds(notebook))
    assert noted == [6, 6, 6, 30]
