"""Private views of the machine, where it allows them. Most containers do not.

Beside Landlock, `make_private` adds two things that Landlock cannot give: a `/dev/shm` that no one
else shares, and a `chmod` that works inside the scratch folder and nowhere else. Without Landlock,
`hide_all_but` does the confining.
"""

import ctypes
import os
import signal
from collections.abc import Iterable, Sequence
from pathlib import Path

from autograder.engine.execution.linux.system import call, works_in_a_child
from autograder.engine.execution.workspace import Workspace

CLONE_NEWNS = 0x20000
CLONE_NEWIPC = 0x8000000
CLONE_NEWUSER = 0x10000000
CLONE_NEWPID = 0x20000000
CLONE_NEWNET = 0x40000000
MS_RDONLY = 1
MS_NOSUID_NODEV_NOEXEC = 0xE
MS_REMOUNT = 0x20
MS_BIND = 0x1000
MS_REC = 0x4000
MS_PRIVATE = 0x40000
MNT_DETACH = 2
SYS_MOUNT_SETATTR = 442
AT_FDCWD = -100
AT_RECURSIVE = 0x8000
MOUNT_ATTR_RDONLY = 1

PROC = Path("/proc")
SHARED_MEMORY = Path("/dev/shm")
DEVICES = [Path("/dev", name) for name in ("null", "zero", "full")]
DESCRIPTOR_LINKS = [Path("/dev", name) for name in ("fd", "stdin", "stdout", "stderr")]


def make_private(workspace: Workspace) -> bool:
    """Return whether it worked. A child tries first, as a half-made view cannot be left."""
    if is_possible := works_in_a_child(lambda: _freeze_all_but(workspace)):
        _freeze_all_but(workspace)
    return is_possible


def try_namespaces() -> None:
    """Raise if the machine forbids a step of `hide_all_but`. Only a throw-away process may ask."""
    _become_first_process()
    _mount_proc(PROC)


def hide_all_but(readable: Sequence[Path], links: Iterable[Path], workspace: Workspace) -> None:
    """Go on in a new process that sees only these paths, its own children, and no network."""
    _become_first_process()
    root = workspace.root / "root"
    root.mkdir()
    call("mount", b"tmpfs", bytes(root), b"tmpfs", 0, b"mode=755")

    def inside(path: Path) -> Path:
        return root / path.relative_to("/")

    # The keeper measures the shared memory under its own name.
    writable = _writable(workspace) | {workspace.shared_memory: workspace.shared_memory}
    shown = {p: p for p in _outermost([*readable, *DEVICES]) if not p.is_relative_to(PROC)}
    # All that is created is created before anything is mounted, and so in the empty root.
    for target, source in (shown | writable).items():
        inside(target).parent.mkdir(parents=True, exist_ok=True)
        inside(target).mkdir(exist_ok=True) if source.is_dir() else inside(target).touch()
    for link in {*links, *filter(Path.is_symlink, DESCRIPTOR_LINKS)}:
        inside(link).parent.mkdir(parents=True, exist_ok=True)
        if not inside(link).exists():
            inside(link).symlink_to(link.readlink())
    for folder in (PROC, Path("/tmp")):
        if not inside(folder).is_symlink():
            inside(folder).mkdir(exist_ok=True)

    for path in shown:
        _bind(path, inside(path))
    _mount_proc(inside(PROC))
    for mount in _mount_points():
        if mount.is_relative_to(root):  # One at a time, which Linux before 5.12 can do too.
            kept = os.statvfs(mount).f_flag & MS_NOSUID_NODEV_NOEXEC
            call("mount", None, bytes(mount), None, MS_REMOUNT | MS_BIND | MS_RDONLY | kept, None)
    for target, source in writable.items():
        _bind(source, inside(target))
    os.chdir(root)
    call("pivot_root", b".", b".")
    call("umount2", b".", MNT_DETACH)
    os.chdir("/")


def _freeze_all_but(workspace: Workspace) -> None:
    _unshare(CLONE_NEWNS)
    writable = _writable(workspace)
    for target, source in writable.items():
        _bind(source, target)
    _set_attributes(Path("/"), AT_RECURSIVE, add=MOUNT_ATTR_RDONLY)
    for target in writable:
        _set_attributes(target, 0, clear=MOUNT_ATTR_RDONLY)
    workspace.scratch.stat()  # Hidden now, if the temporary folder was under /dev/shm.


def _writable(workspace: Workspace) -> dict[Path, Path]:
    """Where each writable folder appears, and where it really is."""
    return {SHARED_MEMORY: workspace.shared_memory, workspace.scratch: workspace.scratch}


def _become_first_process() -> None:
    """Only a child can enter a new set of process ids, so the caller goes on as one."""
    _unshare(CLONE_NEWNS | CLONE_NEWPID | CLONE_NEWNET | CLONE_NEWIPC)
    if child := os.fork():
        os._exit(os.waitpid(child, 0)[1] != 0)
    # The others can send the first process only those signals that it handles.
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def _unshare(namespaces: int) -> None:
    user, group = os.getuid(), os.getgid()
    call("unshare", namespaces | (CLONE_NEWUSER if user else 0))
    if user:
        Path("/proc/self/setgroups").write_text("deny")
        Path("/proc/self/uid_map").write_text(f"{user} {user} 1")
        Path("/proc/self/gid_map").write_text(f"{group} {group} 1")
    call("mount", None, b"/", None, MS_REC | MS_PRIVATE, None)


def _outermost(paths: Sequence[Path]) -> list[Path]:
    given = set(paths)
    return [path for path in given if given.isdisjoint(path.parents)]


def _mount_points() -> list[Path]:
    fields = (line.split(b" ")[1] for line in (PROC / "self/mounts").read_bytes().splitlines())
    # A space in a name is written in octal, after a backslash.
    return [Path(os.fsdecode(field.decode("unicode_escape").encode("latin-1"))) for field in fields]


def _bind(source: Path, target: Path) -> None:
    call("mount", bytes(source), bytes(target), None, MS_BIND | MS_REC, None)


def _mount_proc(target: Path) -> None:
    call("mount", b"proc", bytes(target), b"proc", MS_NOSUID_NODEV_NOEXEC, None)


def _set_attributes(path: Path, flags: int, *, add: int = 0, clear: int = 0) -> None:
    attributes = (ctypes.c_uint64 * 4)(add, clear)
    size = ctypes.sizeof(attributes)
    call("syscall", SYS_MOUNT_SETATTR, AT_FDCWD, bytes(path), flags, attributes, size)
