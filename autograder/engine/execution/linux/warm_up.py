"""Does once, before any fork, what each notebook would otherwise do for itself."""

import importlib
import re
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from autograder.engine.execution.linux import system
from autograder.engine.execution.linux.kernel import ForkedKernel

HUGE_PAGE = 2**21
MADV_COLLAPSE = 25
ANONYMOUS_MEMORY = re.compile(r"^(\w+)-(\w+) rw-p 0+ 00:00 0 *(?:\[heap\])?$", re.MULTILINE)
# Libraries load much of themselves on first use. Each snippet runs if its module is imported.
FIRST_USES = {
    "IPython": "%config\n%time _ = 1 / 0",
    "numpy": "import numpy.random\nrepr(numpy.random.default_rng(0).random(3))",
    "pandas": (
        "import pandas\nframe = pandas.DataFrame({'a': [0.5], 'b': ['c']})\n"
        "display(frame, frame['a'], frame.describe(), frame.groupby('b').mean())"
    ),
    "matplotlib.pyplot": (
        "import matplotlib.pyplot as plt\n"
        "figure, axes = plt.subplots(layout='constrained')\naxes.plot([0, 1], 'o-', label='a')\n"
        "axes.scatter([0], [1])\naxes.set(title='Title', xlabel='$x$')\naxes.legend()\nplt.show()\n"
        "plt.plot([0, 1])\nplt.title('Title')\n%matplotlib inline"
    ),
    "sklearn": (
        "from sklearn import cluster, datasets, metrics\n"
        "X = datasets.load_iris(as_frame=True).data\n"
        "metrics.silhouette_score(X, cluster.KMeans(2).fit_predict(X))"
    ),
    "course_utils": "import course_utils\ncourse_utils.warm_up()",
}


def import_all(names: Sequence[str]) -> None:
    for name in sorted(names):
        parent, _, attribute = name.rpartition(".")
        # A real failure shows again in the notebook's own cell.
        with suppress(Exception, SystemExit):
            if not parent or not hasattr(sys.modules[parent], attribute):
                importlib.import_module(name)


def rehearse(kernel: ForkedKernel) -> None:
    for module, source in FIRST_USES.items():
        if module in sys.modules:
            kernel.answer({"cell": {"role": "student", "source": source}})
    test = {"role": "test", "source": "assert 1 == 2", "hidden_lines": [1], "protected_names": []}
    kernel.answer({"cell": test})


def use_huge_pages() -> None:
    """Move the heap into huge pages, where Linux has them. Each fork then has far less to copy."""
    for start, end in ANONYMOUS_MEMORY.findall(Path("/proc/self/maps").read_text()):
        first = -(-int(start, 16) // HUGE_PAGE) * HUGE_PAGE
        for address in range(first, int(end, 16) - HUGE_PAGE + 1, HUGE_PAGE):
            with suppress(OSError):
                system.call("madvise", address, HUGE_PAGE, MADV_COLLAPSE)


def stop_saving_compiled_code() -> None:
    """numba raises if it cannot write its cache, and a sandboxed kernel cannot."""
    if caching := sys.modules.get("numba.core.caching"):
        caching.Cache.save_overload = lambda *_: None
