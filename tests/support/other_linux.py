"""Makes a process, and all that it starts, meet an older or a stricter Linux than this one.

What is forbidden is really refused, by a system-call filter. An older Landlock is the real one,
asked for no more than that version has.
"""

import inspect

import pytest

NEWEST = 99


def _system(name, abi, has_namespaces, *needs):
    return pytest.param((abi, has_namespaces), id=name, marks=pytest.mark.needs(*needs))


THIS_MACHINE = _system("this-machine", NEWEST, True, "linux", "sandbox")
UBUNTU_24 = _system("ubuntu-24.04", 4, False, "landlock")
NO_LANDLOCK = _system("no-landlock", 0, True, "namespaces")
SYSTEMS = [
    THIS_MACHINE,
    _system("github-runner", 7, False, "landlock"),
    UBUNTU_24,
    _system("debian-12", 2, True, "landlock"),
    _system("container-on-5.13", 1, False, "landlock"),
    NO_LANDLOCK,
]


def pretend(abi, has_namespaces):
    import errno

    import landlockpy
    from seccompy import Filter

    calls = Filter()
    if not has_namespaces:
        calls.errno("unshare", errno.EPERM)
    if abi == 0:
        calls.errno("landlock_create_ruleset", errno.ENOSYS)
    calls.load()
    real = landlockpy._syscall.abi_version
    landlockpy._syscall.abi_version = lambda: min(real(), abi)


def pretend_in_the_warm_process(system, folder, monkeypatch):
    """Python runs a `sitecustomize` on its path as it starts. Kernels are given another path."""
    folder.mkdir()
    (folder / "sitecustomize.py").write_text(
        f"import os\n{inspect.getsource(pretend)}\n"
        f"if os.environ['PYTHONPATH'] == {str(folder)!r}: pretend(*{system!r})\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(folder))
