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
PREFIX_PARTS = ("bin", "sbin", "include", "lib", "lib64", "libexec", "share", "fonts", "pyvenv.cfg")


def prefix_parts(prefix: str) -> list[str]:
    """The parts of an installation that hold software, as against its settings and sources."""
    return [str(Path(prefix, part)) for part in PREFIX_PARTS]


def package_folders() -> list[Path]:
    """The entries of `sys.path` that hold installed packages and nothing else."""
    return [path for path in _search_path() if _is_installed(path)]


def link_checkouts(links: Path) -> None:
    """Make the packages in checkouts on `sys.path` importable without showing the rest of them."""
    links.mkdir()
    for package in _checked_out_packages():
        if not (links / package.name).is_symlink():
            (links / package.name).symlink_to(package)
    sys.path.append(str(links))
    os.environ["PYTHONPATH"] = str(links)


def readable_paths(extra: Sequence[str], secret: Sequence[str]) -> Iterator[Path]:
    prefixes = ("/usr", "/usr/local", sys.prefix, sys.base_prefix)
    roots = [
        *map(Path, (*SYSTEM, *extra)),
        *(Path("/etc", name) for name in ETC),
        *(Path(part) for prefix in prefixes for part in prefix_parts(prefix)),
        *package_folders(),
        *_checked_out_packages(),
    ]
    secrets = [Path(path).resolve() for path in secret]
    for root in sorted({root.resolve() for root in roots if root.exists()}):
        yield from _without(root, secrets)


def _without(root: Path, secrets: list[Path]) -> Iterator[Path]:
    """Landlock can only allow, so a folder with a secret inside is allowed piece by piece."""
    inside = [secret for secret in secrets if secret.is_relative_to(root)]
    if not inside:
        yield root
    elif root not in inside:
        for child in root.iterdir():
            if not child.is_symlink():
                yield from _without(child, inside)


def _search_path() -> list[Path]:
    return [Path(entry).resolve() for entry in sys.path if entry and Path(entry).exists()]


def _is_installed(path: Path) -> bool:
    in_python = any(path.is_relative_to(Path(p).resolve()) for p in (sys.prefix, sys.base_prefix))
    return path.name.endswith("-packages") or (in_python and "lib" in str(path)) or path.is_file()


def _checked_out_packages() -> Iterator[Path]:
    for folder in _search_path():
        if not _is_installed(folder):
            for path in folder.iterdir():
                is_module = path.suffix == ".py" and path.name != "nbgrader_config.py"
                if is_module or os.path.isfile(path / "__init__.py"):  # noqa: PTH113
                    yield path
