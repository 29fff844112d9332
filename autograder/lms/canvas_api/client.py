"""The calls that we make to one course in Canvas."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import requests
from canvasapi import exceptions
from canvasapi.paginated_list import PaginatedList
from canvasapi.requester import Requester
from canvasapi.upload import Uploader
from canvasapi.util import combine_kwargs

from autograder.base.errors import CourseError
from autograder.lms.canvas_api import transport
from autograder.lms.canvas_api.resources import Assignment, Attachment, Group, Submission, User

T = TypeVar("T")
ADDRESS = re.compile(
    r"(?P<site>https?://[^/@?#\s]+)/courses/(?P<course>\d+)(/assignments/(?P<assignment>\d+))?\b"
)
REFUSALS = (
    *(exceptions.BadRequest, exceptions.Unauthorized, exceptions.Forbidden),
    *(exceptions.ResourceDoesNotExist, exceptions.UnprocessableEntity),
)


class Refused(CourseError):
    """Canvas works, but will not do this one thing."""


class Client:
    def __init__(self, url: str) -> None:
        """`url` is the page of a course or of an assignment in it."""
        if not (address := ADDRESS.match(url.strip())):
            raise CourseError(
                "Give the address of the assignment's page in Canvas, such as "
                "https://canvas.example.edu/courses/12/assignments/34."
            )
        self.site = transport.origin(address["site"])
        if not transport.is_private(self.site):
            raise CourseError(
                f"{self.site} is not encrypted, so the token cannot go there. Use https."
            )
        self.assignment_id = int(address["assignment"] or 0)
        self._course = f"courses/{address['course']}"
        self._session = transport.session_for(self.site, transport.find_token(self.site))
        # canvasapi logs part of its token and has no timeout, so our session holds both.
        self._requester = Requester(self.site, "")
        self._requester._session = self._session

    @property
    def url(self) -> str:
        return f"{self.site}/{self._assignment}"

    @property
    def _assignment(self) -> str:
        return f"{self._course}/assignments/{self.assignment_id}"

    def assignments(self) -> list[Assignment]:
        return self._list(Assignment, f"{self._course}/assignments")

    def assignment(self) -> Assignment:
        # Otherwise a teacher is shown the latest of the students' own dates.
        return self._call(Assignment, "GET", self._assignment, override_assignment_dates=False)

    def students(self) -> list[User]:
        """Canvas leaves its Test Student out of this list."""
        path = f"{self._course}/users"
        return self._list(User, path, enrollment_type=["student"], include=["email"])

    def groups(self, assignment: Assignment) -> dict[int, Group]:
        """Each member's group, by user id."""
        if not assignment.group_category_id:
            return {}
        groups = self._list(Group, f"group_categories/{assignment.group_category_id}/groups")
        return {user.id: g for g in groups for user in self._list(User, f"groups/{g.id}/users")}

    def submissions(self, include: str) -> list[Submission]:
        return self._list(Submission, f"{self._assignment}/submissions", include=[include])

    def submission(self, user: int) -> Submission:
        path = f"{self._assignment}/submissions/{user}"
        return self._call(Submission, "GET", path, include=["submission_comments"])

    def deducts_for_lateness(self) -> bool:
        with self._in_plain_words():
            try:
                policy = self._requester.request("GET", f"{self._course}/late_policy").json()
            except exceptions.ResourceDoesNotExist:
                return False
            return bool(policy["late_policy"]["late_submission_deduction_enabled"])

    def update(self, user: int, changes: Mapping[str, Any]) -> None:
        self._call(Submission, "PUT", f"{self._assignment}/submissions/{user}", **changes)

    def upload_for_comment(self, user: int, file: Path) -> int:
        path = f"{self._assignment}/submissions/{user}/comments/files"
        with self._in_plain_words():
            _, uploaded = Uploader(self._requester, path, file).start()
            return int(uploaded["id"])

    def download(self, attachment: Attachment, target: Path) -> None:
        """Raise `Refused` unless all of it arrives, and no more: a log-in page is not the file."""
        size, name = attachment.size or 0, attachment.display_name
        if not attachment.url:
            raise Refused(f"Canvas gives no address for {name}.")
        with self._in_plain_words(), self._session.get(attachment.url, stream=True) as response:
            if 400 <= response.status_code < 500:
                raise Refused(f"Canvas does not give out {name} (status {response.status_code}).")
            response.raise_for_status()
            with target.open("wb") as file:
                for chunk in response.iter_content(2**16):
                    if file.write(chunk) and file.tell() > size:
                        break
                if file.tell() != size:
                    raise Refused(f"{name} does not have the size that Canvas gives for it.")

    def _call(self, kind: type[T], method: str, path: str, **fields: Any) -> T:
        with self._in_plain_words():
            response = self._requester.request(method, path, _kwargs=combine_kwargs(**fields))
            return msgspec.json.decode(response.content, type=kind)

    def _list(self, kind: type[T], path: str, **fields: Any) -> list[T]:
        def read(_: Requester, found: dict[str, Any]) -> T:
            return msgspec.convert(found, kind)

        query = combine_kwargs(**fields)
        with self._in_plain_words():
            return list(PaginatedList(read, self._requester, "GET", path, _kwargs=query))

    @contextmanager
    def _in_plain_words(self) -> Iterator[None]:
        """No message quotes an address, since those of files carry a key."""
        try:
            yield
        except exceptions.InvalidAccessToken:
            raise CourseError(
                f"{self.site} does not accept the token. It may have expired."
            ) from None
        except exceptions.ResourceDoesNotExist:
            raise Refused(f"{self.site} has no such course, assignment or student.") from None
        except REFUSALS as error:
            raise Refused(f"Canvas refuses: {' '.join(str(error).split())[:200]}") from None
        except requests.Timeout:
            raise CourseError(f"{self.site} does not answer. Try again later.") from None
        except (ValueError, LookupError, TypeError, AttributeError, msgspec.MsgspecError):
            raise CourseError(
                f"{self.site} does not answer as Canvas does. Is that the address that your "
                "browser shows once you have logged in?"
            ) from None
        except requests.RequestException as error:
            cause = type(error).__name__
            raise CourseError(f"The connection to {self.site} fails ({cause}).") from None
        except exceptions.CanvasException as error:
            raise CourseError(f"{self.site} fails ({error}). Try again later.") from None
