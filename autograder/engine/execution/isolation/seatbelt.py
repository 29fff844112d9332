"""macOS's sandbox: an ordinary kernel, started under a Seatbelt profile that denies by default."""

import secrets
from collections.abc import Sequence
from pathlib import Path

from autograder.engine.execution.isolation import visibility
from autograder.engine.execution.job import Setup
from autograder.engine.execution.plain_host import PlainHost
from autograder.engine.execution.workspace import Workspace

SANDBOX_EXEC = Path("/usr/bin/sandbox-exec")
SYSTEM = (
    *("/System/Library", "/System/Cryptexes", "/System/Volumes/Preboot/Cryptexes"),
    *("/Library/Apple", "/Library/Fonts", "/private/var/select", "/private/var/db/dyld"),
    *("/private/var/db/timezone", "/dev/fd"),
    # Homebrew's Python loads libraries from its other packages.
    *("/opt/homebrew/Cellar", "/opt/homebrew/lib", "/usr/local/Cellar"),
)
# Paths are passed as parameters, so no name can be taken for part of the profile.
PROFILE = """
(version 1)
(deny default)
; `default` leaves this out, and it would show the environment of any process of the user's.
(deny process-info*)
(allow process-exec process-fork file-map-executable)
(allow signal (target same-sandbox))
(allow process-info* (target same-sandbox))
(allow sysctl-read
  (sysctl-name-prefix "hw.") (sysctl-name-prefix "machdep.cpu.") (sysctl-name-prefix "kern.os")
  (sysctl-name-prefix "kern.proc.pid.") (sysctl-name-prefix "net.routetable.")
  (sysctl-name "kern.argmax") (sysctl-name "kern.boottime") (sysctl-name "kern.hostname")
  (sysctl-name "kern.maxfilesperproc") (sysctl-name "kern.secure_kernel")
  (sysctl-name "kern.sysv.semmns") (sysctl-name "kern.usrstack64") (sysctl-name "kern.version"))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow ipc-posix-sem)
(allow file-read-metadata)
(allow file-read* {readable})
(allow file-read* file-write-data (literal "/dev/null") (literal "/dev/zero"))
(allow file-read* file-write* (subpath (param "SCRATCH")))
(allow system-socket (socket-domain AF_UNIX))
(allow network-bind network-inbound (local unix-socket (subpath (param "SCRATCH"))))
(allow network-outbound (remote unix-socket (subpath (param "SCRATCH"))))
"""


class SeatbeltHost(PlainHost):
    def __init__(self, setup: Setup, workspace: Workspace) -> None:
        super().__init__(setup, workspace)
        secret = (*setup.secret, str(workspace.root.parent))
        trees = list(visibility.readable_paths((*SYSTEM, *setup.readable), secret))
        # The loader lists the root, and Python the folders that it imports from.
        listed = [Path("/"), *visibility.search_path()]
        rules = [*(("subpath", path) for path in trees), *(("literal", path) for path in listed)]
        self._parameters = {f"READ{n}": path for n, (_, path) in enumerate(rules)}
        filters = (f'({kind} (param "READ{n}"))' for n, (kind, _) in enumerate(rules))
        self._profile = PROFILE.format(readable=" ".join(filters))

    def wait_until_ready(self) -> None:
        """Give each job a new folder: a process that hid from `stop` may use the old one alone."""
        super().wait_until_ready()
        old = self.workspace.root
        self.workspace = Workspace(old.rename(old.with_name(secrets.token_hex(4))))

    def start(self, command: Sequence[str], environment: dict[str, str]) -> None:
        parameters = self._parameters | {"SCRATCH": self.workspace.scratch}
        options = [f"-D{name}={path}" for name, path in parameters.items()]
        super().start([str(SANDBOX_EXEC), "-p", self._profile, *options, *command], environment)
