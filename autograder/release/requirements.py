"""The packages that an assignment imports, besides the course's own."""

import sys
from collections.abc import Sequence
from importlib import metadata
from pathlib import PurePosixPath

from autograder.base.files import Files
from autograder.notebook import syntax
from autograder.notebook.masters import Master

IN_EVERY_ZIP = {
    *("autograder", "course_utils", "IPython", "ipywidgets"),
    *("matplotlib", "mpl_toolkits", "numba", "numpy", "pandas", "scipy", "sklearn"),
}


def other_packages(masters: Sequence[Master], released: Files) -> tuple[list[str], list[str]]:
    """Return their names for pip, and a notice of each module that pip could not be asked for.

    A student may need what a solution imports, but not what only a hidden test does.
    """
    cells = [cell for master in masters for cell in master.code]
    modules = {PurePosixPath(n): content for n, content in released.items() if n.endswith(".py")}
    imported = syntax.imported_names(
        [
            *(cell.solution if cell.is_answer else cell.released for cell in cells),
            *(content.decode(errors="replace") for content in modules.values()),
        ]
    )
    local = {part for path in modules for part in path.with_suffix("").parts}
    wanted = {name for name in imported if "." not in name}
    wanted -= IN_EVERY_ZIP | sys.stdlib_module_names | local
    providers = metadata.packages_distributions() if wanted else {}
    packages, notices = set(), []
    for module in sorted(wanted):
        names = {name for name in providers.get(module, ()) if _is_from_an_index(name)}
        if len(names) > 1:  # They share a namespace, as `google.protobuf` and `google.auth` do.
            names = {name for name in names if _holds_any(name, imported)}
        packages |= names
        if not names:
            notices.append(
                f"The zip will not install {module}, as no published package here provides it. "
                "If students need it, put it beside the notebook or tell them where to get it."
            )
    return sorted(packages), notices


def _is_from_an_index(package: str) -> bool:
    """pip records the address of anything else. conda's packages keep that of their own build."""
    installed = metadata.distribution(package)
    is_condas = (installed.read_text("INSTALLER") or "").strip() == "conda"
    return is_condas or not installed.read_text("direct_url.json")


def _holds_any(package: str, imported: set[str]) -> bool:
    paths = (path for path in metadata.files(package) or () if len(path.parts) > 1)
    return any(".".join(path.parts[:2]).removesuffix(".py") in imported for path in paths)
