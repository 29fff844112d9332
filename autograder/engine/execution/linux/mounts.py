"""A private view of the file system, where the machine allows one. Most containers do not.

Landlock does the confining either way. This adds two things that it cannot give: a `/dev/shm`
that no one else shares, and a `chmod` that works inside the scratch folder and nowhere else.
"""

import ctypes
import os
from pathlib import Path

from autograder.engine.execution.linux.system import call
from autograder.engine.execution.workspace import Workspace

CLONE_NEWNS = 0x20000
CLONE_NEWUSER = 0x10000000
MS_BIND = 0x1000
MS_REC = 0x4000
MS_PRIVATE = 0x40000
SYS_MOUNT_SETATTR = 442
AT_FDCWD = -100
AT_RECURSIVE = 0x8000
MOUNT_ATTR_RDONLY = 1


def make_private(workspace: Workspace) -> bool:
    """Return whether it worked. A child tries first, as a half-made view cannot be left."""
    if (trial := os.fork()) == 0:
        try:
            _enter(workspace)
            os._exit(0)
        finally:
            os._exit(1)
    if os.waitpid(trial, 0)[1] != 0:
        return False
    _enter(workspace)
    return True


def _enter(workspace: Workspace) -> None:
    user, group = os.getuid(), os.getgid()
    call("unshare", CLONE_NEWNS | (CLONE_NEWUSER if user else 0))
    if user:
        Path("/proc/self/setgroups").write_text("deny")
        Path("/proc/self/uid_map").write_text(f"{user} {user} 1")
        Path("/proc/self/gid_map").write_text(f"{group} {group} 1")
    call("mount", None, b"/", None, MS_REC | MS_PRIVATE, None)
    writable = {workspace.scratch: workspace.scratch, Path("/dev/shm"): workspace.shared_memory}
    for target, source in writable.items():
        call("mount", bytes(source), bytes(target), None, MS_BIND, None)
    _set_attributes(Path("/"), AT_RECURSIVE, add=MOUNT_ATTR_RDONLY)
    for target in writable:
        _set_attributes(target, 0, clear=MOUNT_ATTR_RDONLY)
    workspace.scratch.stat()  # Hidden now, if the temporary folder was under /dev/shm.


def _set_attributes(path: Path, flags: int, *, add: int = 0, clear: int = 0) -> None:
    attributes = (ctypes.c_uint64 * 4)(add, clear)
    size = ctypes.sizeof(attributes)
    call("syscall", SYS_MOUNT_SETATTR, AT_FDCWD, bytes(path), flags, attributes, size)
