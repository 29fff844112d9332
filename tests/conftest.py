"""Skips a test, with the reason, on a system that lacks what it needs.

A test says so with `@pytest.mark.needs("linux")`. One that grades in this process need not say
"sandbox", as asking for one skips it.
"""

import sys
from functools import cache

import pytest

from autograder.engine.execution.executor import Executor, why_no_sandbox

FORKED_KERNELS = "tests/autograder/engine/execution/"
"""The tests here are about Linux's forked kernels, unless they name their own needs."""


def _why_no_namespaces():
    if sys.platform != "linux":
        return "this is not Linux"
    from autograder.engine.execution.linux import mounts, system

    return "" if system.works_in_a_child(mounts.try_namespaces) else "this machine forbids them"


def _why_no_landlock(version):
    if sys.platform != "linux":
        return "this is not Linux"
    import landlockpy

    found = landlockpy.abi_version() if landlockpy.supported() else 0
    return "" if found >= version else f"this Linux has {found or 'none'}"


WHY_NOT = {
    "linux": lambda: "" if sys.platform == "linux" else f"this is {sys.platform}",
    "posix": lambda: "this is Windows" if sys.platform == "win32" else "",
    "sandbox": why_no_sandbox,
    "landlock": lambda: _why_no_landlock(1),
    "landlock 6": lambda: _why_no_landlock(6),
    "namespaces": _why_no_namespaces,
}


@cache
def why_not(need):
    return WHY_NOT[need]()


def pytest_configure(config):
    config.addinivalue_line("markers", f"needs(*things): skip without any of {', '.join(WHY_NOT)}")


def require(need):
    if reason := why_not(need):
        pytest.skip(f"Needs {need}: {reason}.")


def pytest_runtest_setup(item):
    needs = [need for marker in item.iter_markers("needs") for need in marker.args]
    if not needs and item.nodeid.startswith(FORKED_KERNELS):
        needs = ["linux"]
    for need in needs:
        require(need)


@pytest.fixture(scope="session", autouse=True)
def skip_on_asking_for_a_missing_sandbox():
    build = Executor.__init__

    def build_or_skip(executor, setup, *arguments, **options):
        if setup.is_sandboxed:
            require("sandbox")
        build(executor, setup, *arguments, **options)

    with pytest.MonkeyPatch.context() as patch:
        if why_not("sandbox"):
            patch.setattr(Executor, "__init__", build_or_skip)
            patch.setattr("autograder.grading.batch.why_no_sandbox", lambda: require("sandbox"))
        yield
