"""A stand-in for Canvas and its file store, on two loopback ports.

It follows Canvas's documentation of paging, throttling and uploads, and its source for what a
grade does to a group and to late work. It has one course, 1, with the assignments 7 and 8.
"""

import json
import math
import re
import threading
from dataclasses import dataclass, field
from datetime import datetime
from email import message_from_bytes
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlencode, urlsplit

TOKEN = "1234~stand-in-token"
DUE = "2026-10-05T23:59:59Z"
LARGEST_PAGE = 2
TEST_STUDENT = 999


@dataclass
class Fault:
    """What happens to the next requests that match: a status, a redirect's address or "hang"."""

    pattern: str
    effect: int | str
    times: int = 1
    is_after: bool = False
    """The request takes effect, and then its answer is lost."""


@dataclass
class Work:
    user: int
    due: str = DUE
    attempts: list = field(default_factory=list)
    entered: float | None = None
    grader: int | None = None
    excused: bool = False
    status: str | None = None
    comments: list = field(default_factory=list)


class Canvas:
    def __init__(self):
        self.assignment = {"id": 7, "name": "ps1", "points_possible": 10.0, "due_at": DUE}
        self.assignment |= {"grading_type": "points", "group_category_id": None}
        self.users, self.work, self.files, self.groups = (
            {},
            {TEST_STUDENT: Work(TEST_STUDENT)},
            {},
            {},
        )
        self.percent_a_day = None
        self.confirms_with = 302
        self.faults, self.requests, self.store_requests = [], [], []
        self.closing = threading.Event()
        self._servers = [
            self._serve(self._api, self.requests),
            self._serve(self._store, self.store_requests),
        ]
        self.site, self.store = (f"http://127.0.0.1:{s.server_port}" for s in self._servers)
        self.url = f"{self.site}/courses/1/assignments/7"

    def close(self):
        self.closing.set()
        for server in self._servers:
            server.shutdown()
            server.server_close()

    def enrol(self, user, login):
        self.users[user] = {"id": user, "sortable_name": f"Doe, {login.title()}", "login_id": login}
        self.work[user] = Work(user)

    def form_groups(self, **groups):
        self.assignment["group_category_id"], self.groups = 5, groups

    def submit(self, user, time="2026-10-05T12:00:00Z", **files):
        """A file's name has `_` for its dot. All of a group gets the same attempt."""
        attachments = [
            self._keep(name.replace("_", "."), text.encode()) for name, text in files.items()
        ]
        for member in self._group_of(user):
            work = self.work[member]
            attempt = {"attempt": len(work.attempts) + 1, "submitted_at": time}
            work.attempts.append(attempt | {"attachments": attachments, "body": "typed"})
            work.status = None

    def grade_by_hand(self, user, score):
        self.work[user].entered, self.work[user].grader = score, 55

    def scores(self):
        return {user["login_id"]: self._shown(key)["score"] for key, user in self.users.items()}

    def feedback(self, user):
        return [
            (comment["attempt"], file["display_name"], self.files[file["id"]])
            for comment in self.work[user].comments
            for file in comment["attachments"]
        ]

    def changes(self):
        return [line for line, _ in self.requests if not line.startswith("GET")]

    def _keep(self, name, content):
        key = 9001 + len(self.files)
        self.files[key] = content
        url = f"{self.site}/files/{key}/download?verifier=v{key}"
        return {"id": key, "display_name": name, "size": len(content), "url": url}

    def _group_of(self, user):
        return next((members for members in self.groups.values() if user in members), [user])

    def _shown(self, user, include=()):
        work = self.work[user]
        last = work.attempts[-1] if work.attempts else {"attempt": None, "submitted_at": None}
        times = [datetime.fromisoformat(t) for t in (last["submitted_at"], work.due) if t]
        seconds = max(0, (times[0] - times[1]).total_seconds()) if len(times) == 2 else 0
        is_late = not work.excused and (work.status == "late" if work.status else seconds > 0)
        deducted = None
        if is_late and self.percent_a_day and work.entered is not None:
            deducted = math.ceil(seconds / 86400) * self.percent_a_day / 10
        shown = last | {
            "user_id": user,
            "cached_due_date": work.due,
            "late": is_late,
            "seconds_late": seconds,
            "late_policy_status": work.status,
            "excused": work.excused,
            "score": work.entered and work.entered - (deducted or 0),
            "points_deducted": deducted,
            "grader_id": work.grader,
        }
        extras = {
            "submission_history": work.attempts or [last],
            "submission_comments": work.comments,
        }
        return shown | {name: extras[name] for name in include}

    def _update(self, user, form):
        one = {name: values[0] for name, values in form.items()}
        is_shared = not self.assignment.get("grade_group_students_individually")
        if one.get("submission[excuse]") == "true":
            self.work[user].excused, self.work[user].entered = True, None
        for member in self._group_of(user) if is_shared else [user]:
            work = self.work[member]
            if "submission[posted_grade]" in one and (member == user or not work.excused):
                work.entered, work.grader = float(one["submission[posted_grade]"]), 1
                work.excused = False
            work.status = one.get("submission[late_policy_status]", work.status)
        if "comment[text_comment]" in one:
            files = [self._uploads[int(key)] for key in form.get("comment[file_ids][]", [])]
            attempt = int(one.get("comment[attempt]", 1))
            comment = {"comment": one["comment[text_comment]"], "attachments": files}
            self.work[user].comments.append(comment | {"attempt": attempt})
        return self._shown(user, ["submission_comments"])

    def _api(self, method, path, query, headers, body):
        if headers.get("Authorization") != f"Bearer {TOKEN}":
            errors = {"errors": [{"message": "Invalid access token."}]}
            return 401, errors, {"WWW-Authenticate": 'Bearer realm="canvas-lms"'}
        if found := re.fullmatch(r"/files/(\d+)/download", path):
            return 302, "", {"Location": f"{self.store}/{found[1]}"}
        include, route = query.get("include[]", []), path.removeprefix("/api/v1/")
        names = list(self.groups)
        lists = {
            "courses/1/assignments": lambda: [self.assignment, {"id": 8, "name": "Quiz 1"}],
            "courses/1/users": lambda: list(self.users.values()),
            "courses/1/assignments/7/submissions": lambda: [
                self._shown(u, include) for u in self.work
            ],
            "group_categories/5/groups": lambda: [
                {"id": n, "name": g} for n, g in enumerate(names)
            ],
            **{
                f"groups/{n}/users": lambda g=g: [self.users[user] for user in self.groups[g]]
                for n, g in enumerate(names)
            },
        }
        if route in lists:
            items, page = lists[route](), int(query.get("page", [1])[0])
            size = min(int(query.get("per_page", [10])[0]), LARGEST_PAGE)
            following = f"{self.site}{path}?{urlencode(query | {'page': page + 1}, doseq=True)}"
            link = {"Link": f'<{following}>; rel="next"'} if page * size < len(items) else {}
            return 200, items[(page - 1) * size : page * size], link
        if route == "courses/1/assignments/7":
            return 200, self.assignment, {}
        if route == "courses/1/late_policy" and self.percent_a_day:
            return 200, {"late_policy": {"late_submission_deduction_enabled": True}}, {}
        if found := re.fullmatch(
            r"courses/1/assignments/7/submissions/(\d+)(/comments/files)?", route
        ):
            user, form = int(found[1]), parse_qs(body.decode())
            if found[2]:
                ticket = {"upload_url": f"{self.store}/", "upload_params": {"key": form["name"][0]}}
                return 200, ticket, {}
            return (
                200,
                self._update(user, form) if method == "PUT" else self._shown(user, include),
                {},
            )
        if found := re.fullmatch(r"files/(\d+)/create_success", route):
            key = int(found[1])
            self._uploads[key] = self._pending.pop(key)
            return 200, self._uploads[key], {}
        return 404, {"errors": [{"message": "The specified resource does not exist."}]}, {}

    def _store(self, method, path, query, headers, body):
        if method == "GET":
            return 200, self.files[int(path[1:])], {}
        form = message_from_bytes(
            f"Content-Type: {headers['Content-Type']}\r\n\r\n".encode() + body
        )
        key, file = (part.get_payload(decode=True) for part in form.get_payload())
        kept = self._keep(key.decode(), file)
        self._pending[kept["id"]] = kept
        location = f"{self.site}/api/v1/files/{kept['id']}/create_success"
        return self.confirms_with, "", {"Location": location}

    def _serve(self, answer, log):
        canvas = self
        self._pending, self._uploads = {}, {}

        class Handler(BaseHTTPRequestHandler):
            def respond(self):
                address, line = urlsplit(self.path), f"{self.command} {self.path}"
                log.append((line, self.headers.get("Authorization")))
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                fault = next(
                    (f for f in canvas.faults if f.times and re.search(f.pattern, line)), None
                )
                if not fault or fault.is_after:
                    query = parse_qs(address.query)
                    reply = answer(self.command, address.path, query, self.headers, body)
                if fault:
                    fault.times -= 1
                    if fault.effect == "hang":
                        canvas.closing.wait()
                        return
                    reply = _failure(fault.effect)
                status, content, headers = reply
                if not isinstance(content, bytes):
                    content = (
                        content if isinstance(content, str) else json.dumps(content)
                    ).encode()
                self.send_response(status)
                for name, value in (headers | {"Content-Length": len(content)}).items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(content)

            do_GET = do_PUT = do_POST = respond

            def log_message(self, *arguments):
                pass

        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        return server


def _failure(effect):
    if isinstance(effect, str):
        return 302, "", {"Location": effect}
    if effect in (403, 429):
        return effect, f"{effect} Forbidden (Rate Limit Exceeded)", {"X-Rate-Limit-Remaining": 0}
    return effect, "<html>Log in</html>" if effect == 200 else {"error": "No."}, {}
