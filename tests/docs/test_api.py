"""The API reference: an example can be copied and run, and no entry of a list is garbled."""

import doctest
import importlib
import inspect
import pkgutil
import re

import matplotlib.pyplot as plt
import pytest
from sphinx.ext.napoleon import Config, NumpyDocstring

import course_utils
from docs._site.pages import api_modules

MODULES = [
    importlib.import_module(module.name)
    for module in pkgutil.walk_packages(course_utils.__path__, "course_utils.")
]
DOCSTRINGS = {
    found.name: found
    for module in (course_utils, *MODULES)
    for found in doctest.DocTestFinder().find(module, globs={})
}
PUBLIC = {
    f"{module}.{name}": member
    for module in api_modules()
    for package in [importlib.import_module(f"course_utils.{module}")]
    for name in package.__all__
    for member in [getattr(package, name)]
}


@pytest.mark.parametrize("name", [name for name in DOCSTRINGS if DOCSTRINGS[name].examples])
def test_an_example_runs_in_an_empty_namespace(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    report = []
    DOCSTRINGS[name].globs = {"__name__": "__main__"}
    runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS)
    results = runner.run(DOCSTRINGS[name], out=report.append)
    plt.close("all")
    assert not results.failed, "".join(report)


def test_every_plot_has_an_example():
    plots = [name for name in PUBLIC if name.startswith("plots.") and callable(PUBLIC[name])]
    assert plots and [name for name in plots if ">>>" not in PUBLIC[name].__doc__] == []


def garbled(docstring):
    """The attributes, parameters and results that Sphinx would not list under one plain name."""
    fields = str(NumpyDocstring(inspect.cleandoc(docstring), Config(napoleon_use_ivar=True)))
    names = re.findall(r"^:(?:ivar|param) (.*?):", fields, re.MULTILINE)
    return [name for name in names if not name.lstrip("\\*").replace("\\", "").isidentifier()]


def test_attributes_that_share_a_line_count_as_garbled():
    assert garbled("A model.\n\nAttributes\n----------\nsize, cost : float\n    Two things.")


def test_no_entry_is_garbled():
    found = {name: garbled(docstring.docstring) for name, docstring in DOCSTRINGS.items()}
    assert {name: entries for name, entries in found.items() if entries} == {}
