"""What every request goes through: the checks, a thread to work in, and plain errors."""

import asyncio
import re
from collections.abc import Callable
from typing import Any

import msgspec
from tornado.web import HTTPError, RequestHandler

from autograder.base.errors import CourseError
from autograder.desk.access import Door, is_same
from autograder.desk.desk import Desk
from autograder.desk.showing import address, render
from autograder.store.marks import Refused

HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; connect-src 'self'; "
    "style-src 'self' 'unsafe-inline'; img-src data:; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}
COOKIE_DAYS = 30
NO_ENTRY = "Open the link that `course mark` printed for you, with its token."


class Handler(RequestHandler):
    """Serves `/MARKER/NAME?assignment=…`, under any prefix. Its methods run in a thread."""

    needs_token = True

    def initialize(self, desk: Desk, door: Door) -> None:
        self.desk, self.door, self.course = desk, door, desk.course

    def show(self) -> str | bytes:
        """Answer a GET, usually with `self.page(…)`."""
        raise HTTPError(405, "This address is not a page.")

    def act(self) -> str | bytes | dict[str, Any]:
        """Answer a POST, with an address to go to, the bytes of a page, or JSON."""
        raise HTTPError(405, "Nothing can be sent to this address.")

    @property
    def marker(self) -> str:
        return self.path_args[0] if self.path_args else ""

    @property
    def assignment(self) -> str:
        self.course.require(name := self.get_query_argument("assignment"))
        return name

    def page(self, template: str, /, **fields: object) -> str:
        return render(
            template,
            marker=self.marker,
            form_token=self.door.form_token(self.marker),
            course_id=self.door.course_id,
            assignment=self.get_query_argument("assignment", ""),
            **fields,
        )

    def set_default_headers(self) -> None:
        for name, value in HEADERS.items():
            self.set_header(name, value)

    def prepare(self) -> None:
        if self.request.host_name.strip("[]") not in self.door.hosts:
            raise HTTPError(403, "The desk does not go by this name. Behind a proxy, give `--url`.")
        if not self.needs_token:
            return
        cookie = f"desk-{self.door.course_id}"
        token = self.get_query_argument("token", "") if self.request.method == "GET" else ""
        if not self.door.admits(self.marker, token or self.get_cookie(cookie) or ""):
            raise HTTPError(403, NO_ENTRY)
        if token:
            self._let_in(cookie)
        elif self.request.method != "GET":
            given = self.request.headers.get("X-Desk-Token") or self.get_body_argument("desk", "")
            if not is_same(given, self.door.form_token(self.marker)):
                raise HTTPError(403, "This page is out of date, or not the desk's own. Reload it.")

    async def get(self, *_: str) -> None:
        self.write(await self._in_a_thread(self.show))

    async def post(self, *_: str) -> None:
        reply = await self._in_a_thread(self.act)
        if isinstance(reply, str):
            self.redirect(reply, status=303)
        elif isinstance(reply, bytes):
            self.write(reply)
        else:
            self.set_header("Content-Type", "application/json")
            self.write(msgspec.json.encode(reply))

    def write_error(self, status_code: int, **details: Any) -> None:
        error = details["exc_info"][1]
        is_worded = isinstance(error, HTTPError) and error.log_message
        message = error.get_message() if is_worded else "The desk failed. Its terminal says why."
        if "X-Desk-Token" in self.request.headers:
            self.finish({"error": message})
        else:
            self.finish(render("error", message=message, is_inside=status_code != 403))

    def _let_in(self, cookie: str) -> None:
        # With no path, a browser keeps the cookie to this marker's folder, wherever a proxy put it.
        is_secure = self.request.protocol == "https"
        flags = {"httponly": True, "samesite": "Lax", "secure": is_secure}
        token = self.door.token(self.marker)
        self.set_cookie(cookie, token, path="", expires_days=COOKIE_DAYS, **flags)  # type: ignore[arg-type]
        kept = {n: self.get_query_argument(n) for n in self.request.query_arguments if n != "token"}
        self.redirect(address(self.request.path.rpartition("/")[2], **kept))

    @staticmethod
    async def _in_a_thread(work: Callable[[], Any]) -> Any:
        try:
            return await asyncio.to_thread(work)
        except (Refused, msgspec.DecodeError) as error:
            raise HTTPError(422, "%s", error) from error
        except (CourseError, OSError) as error:
            raise HTTPError(503, "%s", error) from error


def read_number(text: str) -> float:
    """Read points as people type them, with a decimal point or comma."""
    if not re.fullmatch(r"[-+]?(\d{1,6}[.,]?\d*|[.,]\d+)", typed := text.strip().replace("−", "-")):
        raise Refused(f"“{text[:20]}” is not a number of points.")
    return float(typed.replace(",", "."))
