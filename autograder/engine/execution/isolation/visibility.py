"""Decides which paths a sandboxed kernel may read: programs and libraries, and nothing personal."""

import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

SYSTEM = (
    *("/bin", "/sbin", "/lib", "/lib32", "/lib64", "/proc", "/var/cache/fontconfig"),
    *("/sys/devices/system", "/sys/fs/cgroup", "/sys/kernel/mm", "/dev/random", "/dev/urandom"),
)
ETC = (
    *("alternatives", "fonts", "group", "hosts", "ld.so.cache", "locale.alias", "localtime"),
    *("matplotlibrc", "mime.types", "nsswitch.conf", "os-release", "passwd", "R", "ssl/certs"),
    *("ssl/openssl.cnf", "timezone"),
)
PREFIX_PARTS = (
    *("bin", "sbin", "include", "lib", "lib64", "libexec", "share", "fonts", "pyvenv.cfg"),
    *("Python", "Resources"),  # In a macOS framework.
)


def prefix_parts(prefix: str) -> list[str]:
    """The parts of an installation that hold software, as against its settings and sources."""
    return [str(Path(prefix, part)) for part in PREFIX_PARTS]


def search_path() -> list[Path]:
    """`sys.path`, less the folder that this program was started from, which may be the course's."""
    entries = sys.path if sys.flags.safe_path else sys.path[1:]
    return [Path(entry).resolve() for entry in entries if entry and os.path.exists(entry)]  # noqa: PTH110


def package_folders() -> list[Path]:
    """The entries of `sys.path` that hold installed packages and nothing else."""
    return [path for path in search_path() if _is_installed(path)]


def link_checkouts(links: Path) -> None:
    """Make the packages in checkouts on `sys.path` importable without showing the rest of them."""
    links.mkdir()
    for package in _checked_out_packages():
        if not (links / package.name).is_symlink():
            (links / package.name).symlink_to(package)
    sys.path.append(str(links))
    os.environ["PYTHONPATH"] = str(links)


def readable_paths(extra: Sequence[str], secret: Sequence[str]) -> Iterator[Path]:
    """Each has its links resolved, and holds no secret."""
    secrets = [Path(path).resolve() for path in secret]
    for root in sorted({root.resolve() for root in _roots(extra)}):
        yield from _without(root, secrets)


def links_to_readable(extra: Sequence[str]) -> Iterator[Path]:
    """The links by which programs name the readable paths, such as `/bin` for `/usr/bin`."""
    for path in (*_roots(extra), *map(Path, (sys.executable, *sys.path))):
        if path.is_absolute() and os.path.exists(path):  # noqa: PTH110
            yield from _links_on_the_way(path)


def _links_on_the_way(path: Path) -> Iterator[Path]:
    for step in filter(Path.is_symlink, (path, *path.parents)):
        yield (link := step.parent.resolve() / step.name)
        yield from _links_on_the_way(link.parent / link.readlink())


def _roots(extra: Sequence[str]) -> list[Path]:
    prefixes = ("/usr", "/usr/local", sys.prefix, sys.base_prefix)
    roots = [
        *map(Path, (*SYSTEM, *extra)),
        *(Path("/etc", name) for name in ETC),
        *(Path(part) for prefix in prefixes for part in prefix_parts(prefix)),
        *package_folders(),
        *_checked_out_packages(),
    ]
    return list(filter(os.path.exists, roots))


def _without(root: Path, secrets: list[Path]) -> Iterator[Path]:
    """A sandbox can only allow, so a folder with a secret inside is allowed piece by piece."""
    inside = [secret for secret in secrets if secret.is_relative_to(root)]
    if not inside:
        yield root
    elif root not in inside:
        for child in root.iterdir():
            if not child.is_symlink():
                yield from _without(child, inside)


def _is_installed(path: Path) -> bool:
    in_python = any(path.is_relative_to(Path(p).resolve()) for p in (sys.prefix, sys.base_prefix))
    return path.name.endswith("-packages") or (in_python and "lib" in str(path)) or path.is_file()


def _checked_out_packages() -> Iterator[Path]:
    for folder in search_path():
        if not _is_installed(folder):
            for path in folder.iterdir():
                is_module = path.suffix == ".py" and path.name != "nbgrader_config.py"
                if is_module or os.path.isfile(path / "__init__.py"):  # noqa: PTH113
                    yield path
