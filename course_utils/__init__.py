"""What students import: data sets, algorithms, plots and checks."""

import sys

__all__ = ["warm_up"]


def warm_up() -> None:
    """Compile, or load from disk, every kernel of the subpackages imported so far.

    A process that is about to fork calls this so that no child pays for it. No thread is left.
    """
    for name, module in list(sys.modules.items()):
        if name.startswith(f"{__name__}.") and hasattr(module, "_warm_up"):
            module._warm_up()
