"""`@pytest.mark.needs("linux")` skips a test, with the reason, on a system that lacks the thing."""

import sys
from functools import cache

import pytest

from autograder.engine.execution.executor import why_no_sandbox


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


def pytest_runtest_setup(item):
    for marker in item.iter_markers("needs"):
        for need in marker.args:
            if reason := why_not(need):
                pytest.skip(f"Needs {need}: {reason}.")
