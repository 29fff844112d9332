"""`course check` from inside a notebook, which a kernel can see only by asking its front end."""

import json
import os
import sys
import time
from importlib import import_module
from pathlib import Path

from IPython import get_ipython
from IPython.display import Javascript, display

from autograder.base.errors import CourseError
from autograder.base.wording import duration
from autograder.notes import Held
from autograder.student.checking import check
from autograder.student.damage import find_damage, mend_file, mended
from autograder.student.work import Work

COLAB_SECONDS = 60
SAVE_SECONDS = 10
# A kernel cannot ask for a save, so the cell presses Ctrl+S, which saves the notebook in front.
SAVE = """
const modifier = /Mac/.test(navigator.platform) ? "metaKey" : "ctrlKey";
const keys = { key: "s", keyCode: 83, [modifier]: true, bubbles: true };
document.body.dispatchEvent(new KeyboardEvent("keydown", keys));
"""


def show_progress(*, repair: bool) -> None:
    is_on_colab = "google.colab" in sys.modules
    try:
        work = _from_colab() if is_on_colab else _from_file()
        if repair and any(find_damage(work)):
            print(_repair_on_colab(work) if is_on_colab else mend_file(work))
            return
        print("Running the notebook from the top, as the grader will...\n", flush=True)
        print(check(work).report("run check_progress(repair=True)"))
    except (CourseError, Held, OSError) as error:
        print(f"The notebook was not checked. {error}")


def _from_colab() -> Work:
    messages = import_module("google.colab._message")
    reply = messages.blocking_request("get_ipynb", timeout_sec=COLAB_SECONDS)
    if not reply:
        raise CourseError("Colab did not answer. Keep its tab in front, and run this cell again.")
    return Work(Path("notebook.ipynb").resolve(), json.dumps(reply["ipynb"]).encode())


def _from_file() -> Work:
    shell = get_ipython()
    in_editor = shell.user_ns.get("__vsc_ipynb_file__") if shell else None
    if not (name := in_editor or os.environ.get("JPY_SESSION_NAME")):
        raise CourseError("Its file is not known here. Save it, and run `course check NAME`.")
    path = Path(name).resolve()
    saved = None if in_editor else _save(path)
    if not saved and not path.is_file():
        raise CourseError("It has moved. Choose Kernel → Restart Kernel, and run this cell again.")
    if not saved:
        age = duration(max(round(time.time() - path.stat().st_mtime), 0))
        print(f"This is {path.name} as it was saved {age} ago. If you have typed since, save it")
        print("and run this cell again.")
    elif saved != path:
        print(f"This is {saved.name}.")
    return Work(saved or path, (saved or path).read_bytes())


def _save(path: Path) -> Path | None:
    """Have the notebook saved, and return its file. After a renaming, `path` is the old one."""

    def stamps() -> dict[Path, int]:
        paths = [path] if path.is_file() else path.parent.glob("[!.]*.ipynb")
        return {each: each.stat().st_mtime_ns for each in paths}

    before = stamps()
    script = display(Javascript(SAVE), display_id=True)
    try:
        deadline = time.monotonic() + SAVE_SECONDS
        while time.monotonic() < deadline:
            time.sleep(0.1)
            for each, stamp in stamps().items():
                if stamp != before.get(each) and each.read_bytes().rstrip().endswith(b"\n}"):
                    return each
        return None
    finally:  # Or it would run again whenever the notebook is opened.
        script.update({"text/plain": ""}, raw=True)


def _repair_on_colab(work: Work) -> str:
    path = work.path.with_name("mended.ipynb")
    path.write_bytes(mended(work))
    import_module("google.colab.files").download(str(path))
    return (
        f"Your browser is downloading a mended copy, {path.name}. This notebook stays as it is.\n"
        "Open the copy with File → Upload notebook, give it the exercise's name, and go on there."
    )
