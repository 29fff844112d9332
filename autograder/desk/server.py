"""The desk's web server: its pages, and where it may listen."""

import asyncio
import errno
import logging
import socket
import ssl
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from urllib.parse import quote, urlsplit

from tornado.httpserver import HTTPServer
from tornado.netutil import bind_sockets
from tornado.web import Application, HTTPError

from autograder.base.errors import CourseError
from autograder.desk import home, marking, rubric_editing, student
from autograder.desk.access import LOOPBACK, Door
from autograder.desk.audit import pages as audit
from autograder.desk.desk import Desk
from autograder.desk.handler import NO_ENTRY, Handler
from autograder.desk.showing import address
from autograder.store.course import Course

PAGES: dict[str, type[Handler]] = {
    "home": home.Home,
    "students": home.Students,
    "student": student.StudentPage,
    "notebook": student.WholeNotebook,
    "file": student.HandedInFile,
    "question": marking.QuestionPage,
    "answers": marking.AnswerList,
    "open": marking.OpenAnswer,
    "hold": marking.HoldAnswers,
    "save": marking.SaveMarks,
    "rubric": rubric_editing.ChangeRubric,
    "audit": audit.AuditPage,
    "pair": audit.PairPage,
}
PORTS_TO_TRY = 50
MAX_REQUEST_BYTES = 50 * 2**20


@dataclass(frozen=True)
class Place:
    """Where the desk listens, and where markers find it."""

    host: str = LOOPBACK[0]
    port: int = 0
    url: str = ""
    """The address that leads here through a proxy, or by another name."""
    certificate: Path | None = None
    key: Path | None = None


class Server:
    """It listens from the moment that it is made, and answers once it is told to `serve`."""

    def __init__(self, course: Course, markers: Sequence[str], place: Place) -> None:
        self._tls = _tls(place)
        name = socket.getfqdn() if place.host in ("", "0.0.0.0", "::") else place.host
        public = urlsplit(place.url)
        if place.url and not (public.scheme in ("http", "https") and public.hostname):
            raise CourseError("--url is a whole address, such as https://hub.example.org/desk/.")
        self.door = Door(course.root, markers, [name, public.hostname or name])
        self._desk, self._sockets = Desk(course), _listen(place)
        host, port = f"[{name}]" if ":" in name else name, self._sockets[0].getsockname()[1]
        own = f"{'https' if self._tls else 'http'}://{host}:{port}"
        self.url = place.url.replace("{port}", str(port)).rstrip("/") or own

    def link(self, marker: str, assignment: str, *, works_once: bool = False) -> str:
        token = self.door.ticket(marker) if works_once else self.door.token(marker)
        return f"{self.url}/{quote(marker)}/{address('home', assignment=assignment, token=token)}"

    async def serve(self, when_ready: Callable[[], object] = lambda: None) -> None:
        shared = {"desk": self._desk, "door": self.door}
        routes = [(rf".*/([^/]+)/{name}", page, shared) for name, page in PAGES.items()]
        routes += [(r".*/static/(\w+\.(?:css|js))", _Asset, shared), (r".*", _Nowhere, shared)]
        # A request's address may hold a token, and a refusal is explained to whoever made it.
        logging.getLogger("tornado.general").setLevel(logging.ERROR)
        application = Application(routes, log_function=lambda _: None)
        server = HTTPServer(application, ssl_options=self._tls, max_body_size=MAX_REQUEST_BYTES)
        server.add_sockets(self._sockets)
        try:
            when_ready()
            await asyncio.Event().wait()
        finally:
            server.stop()
            await server.close_all_connections()
            self._desk.close()


class _Asset(Handler):
    needs_token = False

    def show(self) -> bytes:
        name = self.path_args[0]
        shared = files("autograder.safe_html") / "templates" / name
        path = shared if shared.is_file() else files("autograder.desk") / "static" / name
        kind = "css" if name.endswith(".css") else "javascript"
        self.set_header("Content-Type", f"text/{kind}; charset=utf-8")
        self.set_header("Cache-Control", "no-cache")
        if not path.is_file():
            raise HTTPError(404, "There is no such file.")
        return path.read_bytes()


class _Nowhere(Handler):
    needs_token = False

    def show(self) -> str:
        raise HTTPError(403, NO_ENTRY)


def _tls(place: Place) -> ssl.SSLContext | None:
    if place.certificate is None:
        if place.key or place.host not in LOOPBACK:
            raise CourseError(
                "Beyond this machine the desk listens only with TLS. Give --certfile, and "
                "--keyfile if the key is in a file of its own, or use an SSH tunnel."
            )
        return None
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        context.load_cert_chain(place.certificate, place.key)
    except OSError as error:
        raise CourseError(f"The certificate and its key cannot be read: {error}") from error
    return context


def _listen(place: Place) -> list[socket.socket]:
    for port in range(place.port, min(place.port + PORTS_TO_TRY, 2**16)):
        try:
            return bind_sockets(port, place.host)
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise
    raise CourseError(f"No port from {place.port} on is free. Give another with --port.")
