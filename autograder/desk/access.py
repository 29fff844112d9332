"""Who may come in. Each marker has a token, which stays the same when the desk is restarted."""

import hmac
import re
import secrets
from collections.abc import Collection, Sequence
from pathlib import Path

from filelock import FileLock
from jupyter_core.paths import jupyter_runtime_dir, secure_write

from autograder.base.errors import CourseError
from autograder.base.files import digest_of

LOOPBACK = ("127.0.0.1", "localhost", "::1")
_NAME = re.compile(r"\w[\w .@'-]{0,39}")


class Door:
    def __init__(self, course_root: Path, markers: Sequence[str], hosts: Collection[str]) -> None:
        if bad := [name for name in markers if not _NAME.fullmatch(name)]:
            raise CourseError(
                f"A marker's name has up to 40 letters, digits, spaces and dots, unlike {bad[0]!r}."
            )
        self.markers = list(dict.fromkeys(markers))
        self.hosts = {*LOOPBACK, *(host.lower() for host in hosts)}
        self.course_id = digest_of(str(course_root))[:12]
        self.key_path = Path(jupyter_runtime_dir()) / f"course-desk-{self.course_id}.key"
        self._key = self._read_key()
        self._tickets: dict[str, str] = {}

    def token(self, marker: str) -> str:
        return self._signed(f"link:{marker}")

    def form_token(self, marker: str) -> str:
        """Only the desk's own pages hold this, so no other site can make a browser post."""
        return self._signed(f"form:{marker}")

    def ticket(self, marker: str) -> str:
        """A token that works once, for a browser's command line, which other users can read."""
        ticket = secrets.token_hex(24)
        self._tickets[ticket] = marker
        return ticket

    def admits(self, marker: str, token: str) -> bool:
        is_own = marker in self.markers and is_same(token, self.token(marker))
        return is_own or self._tickets.pop(token, None) == marker

    def _signed(self, text: str) -> str:
        return hmac.new(self._key, text.encode(), "sha256").hexdigest()[:48]

    def _read_key(self) -> bytes:
        """It lies outside the course folder, which may be shared or committed."""
        self.key_path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(self.key_path.with_suffix(".lock")):
            if not self.key_path.exists() or not self.key_path.stat().st_size:
                with secure_write(str(self.key_path), binary=True) as file:
                    file.write(secrets.token_bytes(32))
            return self.key_path.read_bytes()


def is_same(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(), secret.encode())
