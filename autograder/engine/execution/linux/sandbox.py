"""Confines a kernel with what this Linux offers. None of it needs privileges.

Landlock comes first, because it works in containers, and the system-call filter makes up for what
an older version of it lacks. Namespaces take its place where it is missing.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import landlockpy
import seccompy
from landlockpy import AccessFS, Ruleset, Scope
from seccompy.notify import Listener

from autograder.engine.execution.isolation import visibility
from autograder.engine.execution.linux import mounts, system
from autograder.engine.execution.linux.system_calls import SystemCalls
from autograder.engine.execution.workspace import Workspace

ABI_WITH_MOVING = 2
ABI_WITH_TRUNCATION = 3
ABI_WITH_SIGNALS = 6
ABI_WITH_UNIX_SOCKETS = 9

SCOPES = Scope.SIGNAL | Scope.ABSTRACT_UNIX_SOCKET
READ_FILE = AccessFS.READ_FILE | AccessFS.EXECUTE
DEVICE = AccessFS.READ_FILE | AccessFS.WRITE_FILE | AccessFS.TRUNCATE | AccessFS.IOCTL_DEV
EVERYTHING = ~(AccessFS.MAKE_CHAR | AccessFS.MAKE_BLOCK | AccessFS.IOCTL_DEV)
# Process pools need named semaphores. Without listing, no one else's can be found.
SEMAPHORES = (DEVICE & ~AccessFS.IOCTL_DEV) | AccessFS.MAKE_REG | AccessFS.REMOVE_FILE


@dataclass(frozen=True)
class Method:
    landlock_abi: int
    """0 for namespaces."""
    is_supervised: bool = False


def choose_method() -> Method | None:
    abi = _landlock_abi()
    # A process can have one supervisor, and some containers and WSL set-ups have taken the place.
    is_supervised = 0 < abi < ABI_WITH_UNIX_SOCKETS and system.works_in_a_child(
        lambda: seccompy.Filter(flags=seccompy.FilterFlag.NEW_LISTENER).load()
    )
    landlock = Method(abi, is_supervised) if is_supervised or abi >= ABI_WITH_SIGNALS else None
    if landlock and abi >= ABI_WITH_MOVING:
        return landlock
    return Method(0) if system.works_in_a_child(mounts.try_namespaces) else landlock


def why_unavailable() -> str:
    try:
        seccompy.arch()
    except seccompy.UnsupportedError:
        return "it needs an x86-64 or 64-bit Arm processor"
    if not seccompy.supported():
        return "this Linux cannot filter system calls"
    if choose_method() is None:
        return "this Linux, or its container, allows neither Landlock nor user namespaces"
    return ""


class Sandbox:
    """Built once by a keeper, and entered by each kernel that the keeper forks."""

    def __init__(
        self, workspace: Workspace, readable: Sequence[str], secret: Sequence[str]
    ) -> None:
        method = choose_method()
        if method is None:
            raise OSError(why_unavailable())
        self._calls = SystemCalls(is_supervised=method.is_supervised)
        self._rules: Ruleset | None = None
        paths = list(visibility.readable_paths(readable, secret))
        if abi := method.landlock_abi:
            has_own_mounts = mounts.make_private(workspace)
            self._rules = _landlock_rules(workspace, paths, has_own_mounts)
            if abi < ABI_WITH_UNIX_SOCKETS:
                self._calls.guard_unix_sockets()
            if abi < ABI_WITH_SIGNALS:
                self._calls.guard_signals()
            if not has_own_mounts:
                self._calls.guard_metadata()
                if abi < ABI_WITH_TRUNCATION:
                    self._calls.guard_truncation()
        else:
            mounts.hide_all_but(paths, visibility.links_to_readable(readable), workspace)
        assert self._calls.program  # Compiled here, once, rather than in each fork.

    def enter(self) -> Listener | None:
        """Return what a supervisor must listen to, if one is needed."""
        system.drop_capabilities()
        if self._rules:
            self._rules.restrict()
            self._rules.close()
        return self._calls.load()


def _landlock_abi() -> int:
    """Building rules is the test, as some patched kernels claim a version that they lack."""
    try:
        with Ruleset(scoped=SCOPES):
            return landlockpy.abi_version()
    except OSError:
        return 0


def _landlock_rules(workspace: Workspace, readable: list[Path], has_own_mounts: bool) -> Ruleset:
    allowed = [
        *((p, READ_FILE | AccessFS.READ_DIR if p.is_dir() else READ_FILE) for p in readable),
        *((p, AccessFS.READ_DIR) for p in visibility.package_folders() if p.is_dir()),
        *((device, DEVICE) for device in mounts.DEVICES),
        (mounts.SHARED_MEMORY, EVERYTHING if has_own_mounts else SEMAPHORES),
    ]
    rules = Ruleset(scoped=SCOPES)
    for path, access in allowed:
        with suppress(FileNotFoundError, PermissionError):
            rules.allow_path(path, access)
    rules.allow_path(workspace.scratch, EVERYTHING)
    return rules
