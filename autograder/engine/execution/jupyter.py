"""The second runner: an ordinary Jupyter kernel, for other systems and other languages."""

import ast
import json
import re
import secrets
import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from queue import Empty
from typing import Any

from jupyter_client import BlockingKernelClient, KernelManager, write_connection_file

from autograder.engine.execution.job import Failure, Setup, Step, StepResult
from autograder.engine.execution.kernels import (
    GRACE_SECONDS,
    STARTUP_SECONDS,
    Clock,
    Host,
    KernelLost,
    cell_request,
    read_report,
)
from autograder.engine.execution.outputs import Outputs

POLL_SECONDS = 0.1
JUDGE = Path(__file__).with_name("judge") / "__init__.py"
# The kernel may be another environment's, so the judge is loaded from its files.
LOAD_JUDGE = """
import builtins, contextlib, importlib, importlib.util, os, sys
spec = importlib.util.spec_from_file_location("_judge", path)
package = sys.modules["_judge"] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(package)
search_path = sys.path[:]
sys.path[:] = [each for each in search_path if each not in ("", os.getcwd())]
for name in modules:
    with contextlib.suppress(Exception):
        importlib.import_module(name)
sys.path[:] = search_path
if is_sandboxed:  # There, `!command` cannot have the terminal that it usually opens.
    shell.system = shell.system_raw
judge = package.Judge(shell, modules, attributes, answered)
judge.watch_from_now()
judge.begin(**begin)
setattr(builtins, handle, judge)
"""
NUMBER = re.compile(r"(?:\[1\] )?(-?[0-9.]+(?:e[-+]?[0-9]+)?|nan|false)", re.IGNORECASE)


class JupyterKernel:
    def __init__(
        self,
        host: Host,
        setup: Setup,
        name: str,
        environment: dict[str, str],
        begin: dict[str, Any],
    ) -> None:
        self._host = host
        self._outputs = Outputs(setup.limits)
        self._judge = ""
        file, connection = write_connection_file(
            str(host.workspace.scratch / "kernel.json"),
            key=secrets.token_hex().encode(),
            **({} if sys.platform == "win32" else _unix_sockets(host)),
        )
        manager = KernelManager(kernel_name=name, connection_file=file)
        specification = manager.kernel_spec
        assert specification is not None
        host.start(manager.format_kernel_cmd(), environment | specification.env)
        self._client = BlockingKernelClient()
        self._client.load_connection_info(connection)
        self._client.start_channels(stdin=False, hb=False, control=False)
        try:
            self._wait_until_ready()
            if specification.language.lower() == "python":
                self._load_judge(setup, begin)
        except BaseException:
            self._client.stop_channels()
            raise

    def run(self, step: Step, clock: Clock) -> StepResult:
        if not self._judge:
            return self._run_unjudged(step, clock)
        if step.role == "student":
            self._execute(f"{self._judge}.before_students_cell({step.seed!r})", clock)
            reply = self._execute(step.source, clock, is_students=True)
            report = self._call(
                f"{self._judge}.after_students_cell()", Clock(self._host, clock.seconds)
            )
            if reply["status"] == "error":
                report["failure"] = {"name": reply["ename"]}
        else:
            call = f"await {self._judge}.run_instructors_cell(**{cell_request(step)!r})"
            report = self._call(call, clock)
        return read_report({**report, "outputs": self._outputs.take()}, clock.accident)

    def finish(self) -> None:
        with suppress(KernelLost):
            if self._judge and not self._host.ending():
                self._execute(f"{self._judge}.flush_files()", Clock(self._host, GRACE_SECONDS))
        self._client.stop_channels()

    def _run_unjudged(self, step: Step, clock: Clock) -> StepResult:
        """Another language: all we have is the kernel's own reply, and the result that it shows."""
        reply = self._execute(step.source, clock, is_students=step.role == "student")
        result = StepResult(self._outputs.take(), accident=clock.accident)
        if reply["status"] != "ok":
            # Nothing tells a failed check from an error, and the answer could choose the name.
            message = reply.get("evalue", "")
            failure = Failure("AssertionError", message, message, bool(step.hidden_lines))
            return replace(result, failure=failure)
        last = result.outputs[-1] if result.outputs else {}
        data = last["data"] if last.get("output_type") == "execute_result" else {}
        if number := NUMBER.fullmatch(data.get("text/plain", "").strip()):
            with suppress(ValueError):
                return replace(result, value=float(number[1].lower().replace("false", "0")))
        return result

    def _load_judge(self, setup: Setup, begin: dict[str, Any]) -> None:
        handle = f"_grader_{secrets.token_hex(8)}"
        names = {
            "path": str(JUDGE),
            "modules": setup.judging_imports,
            "attributes": setup.judging_attributes,
            "answered": setup.answered_attributes,
            "is_sandboxed": setup.is_sandboxed,
            "begin": begin,
            "handle": handle,
        }
        code = f"exec({LOAD_JUDGE!r}, dict({names!r}, shell=get_ipython()))"
        if self._execute(code, Clock(self._host, STARTUP_SECONDS))["status"] != "ok":
            raise KernelLost(f"could not load the grader: {self._outputs.take()}")
        self._judge = handle
        self._outputs.take()

    def _call(self, expression: str, clock: Clock) -> dict[str, Any]:
        """Evaluate a call on the judge. The report comes back under a name that is never reused."""
        name = f"_grader_{secrets.token_hex(8)}"
        fetch = {"report": f"{self._judge}.encode(globals().pop({name!r}))"}
        reply = self._execute(f"{name} = {expression}", clock, expressions=fetch)
        try:
            return json.loads(
                ast.literal_eval(reply["user_expressions"]["report"]["data"]["text/plain"])
            )
        except (KeyError, ValueError, SyntaxError):
            raise KernelLost(clock.accident or "broke the kernel's way of running cells") from None

    def _execute(
        self, code: str, clock: Clock, *, is_students: bool = False, expressions: Any = None
    ) -> dict[str, Any]:
        request = self._client.execute(
            code,
            store_history=is_students,
            user_expressions=expressions,
            allow_stdin=False,
            stop_on_error=False,
        )
        while True:
            message = self._next(self._client.iopub_channel, request, clock)
            if message["content"].get("execution_state") == "idle":
                return self._next(self._client.shell_channel, request, clock)["content"]
            self._collect(message["msg_type"], message["content"])

    def _collect(self, kind: str, content: dict[str, Any]) -> None:
        if kind == "stream":
            self._outputs.write(content["name"], content["text"])
        elif kind == "clear_output":
            self._outputs.clear(wait=content["wait"])
        elif kind == "error":
            fields = {name: content[name] for name in ("ename", "evalue", "traceback")}
            self._outputs.add({"output_type": kind, **fields})
        elif kind in ("display_data", "execute_result"):
            fields = {name: content.get(name, {}) for name in ("data", "metadata")}
            self._outputs.add({"output_type": kind, **fields})

    def _next(self, channel: Any, request: str, clock: Clock) -> dict[str, Any]:
        while True:
            if ending := self._host.ending():
                raise KernelLost(clock.accident or ending)
            with suppress(Empty):
                message = channel.get_msg(timeout=min(clock.check(), POLL_SECONDS))
                if message["parent_header"].get("msg_id") == request:
                    return message

    def _wait_until_ready(self) -> None:
        """Ask until an answer comes on the broadcast channel, which drops what precedes us."""
        clock = Clock(self._host, STARTUP_SECONDS)
        while True:
            self._next(self._client.shell_channel, self._client.kernel_info(), clock)
            with suppress(Empty):
                self._client.iopub_channel.get_msg(timeout=POLL_SECONDS)
                return


def _unix_sockets(host: Host) -> dict[str, Any]:
    return {"transport": "ipc", "ip": str(host.workspace.scratch / "k")}
