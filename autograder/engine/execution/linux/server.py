"""The warm process. Its arguments are the descriptors of the keepers' control sockets."""

import gc
import os
import pickle
import socket
import sys
from contextlib import suppress
from pathlib import Path

from autograder.engine.execution.job import Setup
from autograder.engine.execution.judge import Judge
from autograder.engine.execution.linux import figures, warm_up
from autograder.engine.execution.linux.keeper import Keeper
from autograder.engine.execution.linux.kernel import ForkedKernel
from autograder.engine.execution.linux.shell import NotebookShell


def warm_kernel(setup: Setup) -> ForkedKernel:
    shell = NotebookShell.start(setup.limits)
    fresh_namespace = dict(shell.user_ns)
    figures.install(draws_figures=setup.draws_figures)
    warm_up.import_all(setup.imports)
    judge = Judge(shell, setup.judging_imports, setup.judging_attributes, setup.answered_attributes)
    kernel = ForkedKernel(shell, judge)
    if setup.is_for_many:
        warm_up.rehearse(kernel)
    if setup.is_sandboxed:
        warm_up.stop_saving_compiled_code()
    shell.history_manager.reset(new_session=False)  # type: ignore[union-attr]
    shell.displayhook.flush()
    shell.execution_count = 1
    shell.user_ns.clear()
    shell.user_ns.update(fresh_namespace)
    for name in ("_", "__", "___"):  # IPython stops setting these if it thinks that a user has.
        setattr(shell.displayhook, name, shell.user_ns[name])
        shell.user_ns_hidden[name] = shell.user_ns[name]
    judge.watch_from_now()
    return kernel


def main() -> None:
    controls = [socket.socket(fileno=int(descriptor)) for descriptor in sys.argv[1:]]
    setup: Setup = pickle.load(sys.stdin.buffer)
    gc.disable()
    kernel = warm_kernel(setup)
    keeper = Keeper(setup, kernel, Path.cwd())

    # As in Jupyter, the notebook's folder comes after the standard library.
    first_package_folder = next((i for i, p in enumerate(sys.path) if p.endswith("-packages")), 0)
    sys.path.insert(first_package_folder, "")
    sys.argv[:] = ["ipykernel_launcher"]
    sys.dont_write_bytecode = True
    # An import of the grader gets a copy, and so cannot patch the one that judges.
    for name in [name for name in sys.modules if name.partition(".")[0] == "autograder"]:
        del sys.modules[name]
    gc.freeze()
    gc.enable()
    if setup.is_for_many:
        warm_up.use_huge_pages()

    for number, control in enumerate(controls):
        if os.fork() == 0:
            for other in controls[number + 1 :]:
                other.close()
            keeper.serve(control, number)
        control.close()
    with suppress(ChildProcessError):
        while os.wait():
            pass
    keeper.remove_folder()
    os._exit(0)
