"""How requests reach Canvas: the token goes nowhere else, and nothing waits for ever."""

import os
import time
from contextlib import suppress
from ipaddress import ip_address
from typing import Any
from urllib.parse import urlsplit

import requests
from requests.adapters import HTTPAdapter

from autograder.base.errors import CourseError
from autograder.lms.canvas_api import TOKEN_VARIABLE

KEYRING_USER = "course"
TIMEOUT_SECONDS = 30.0
WAITS_SECONDS = (1.0, 2.0, 4.0, 8.0, 16.0, 32.0)
"""Before each further try of a request that was throttled."""
TRIES_AFTER_A_FAULT = 2


def origin(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc}".lower()


def is_private(url: str) -> bool:
    """Whether nobody on the way can read what is sent there."""
    parts = urlsplit(url)
    with suppress(ValueError):
        if parts.scheme == "http":
            return parts.hostname == "localhost" or ip_address(parts.hostname or "").is_loopback
    return parts.scheme == "https"


def find_token(site: str) -> str:
    host = urlsplit(site).netloc
    token = os.environ.get(TOKEN_VARIABLE)
    if not token:
        import keyring

        with suppress(keyring.errors.KeyringError):
            token = keyring.get_password(host, KEYRING_USER)
    if not token:
        raise CourseError(
            f"There is no token for {host}. Make one in Canvas, under Account, Settings. "
            f"Store it with `keyring set {host} {KEYRING_USER}`, or set {TOKEN_VARIABLE}."
        )
    if not all("!" <= letter <= "~" for letter in token.strip()):
        # Left to `requests`, the error would quote it.
        raise CourseError(f"The token for {host} holds a space or a character that no token has.")
    return token.strip()


def session_for(site: str, token: str) -> requests.Session:
    session = requests.Session()
    session.trust_env = site.startswith("https:")  # A proxy could read what is not encrypted.
    for scheme in ("http://", "https://"):
        session.mount(scheme, _Adapter(site, token))
    return session


class _Adapter(HTTPAdapter):
    """Sees each hop of each request, redirects included."""

    def __init__(self, site: str, token: str) -> None:
        super().__init__()
        self._site, self._token = site, token

    def send(
        self, request: requests.PreparedRequest, *args: Any, **options: Any
    ) -> requests.Response:
        url = request.url or ""
        if urlsplit(url).scheme != "https" and not (is_private(url) and self._site[:5] == "http:"):
            raise CourseError(f"Canvas points to {origin(url)}, which is not encrypted.")
        request = request.copy()
        request.headers.pop("Authorization", None)
        is_upload = "multipart" in str(request.headers.get("Content-Type", ""))
        if origin(url) == self._site and not is_upload:
            request.headers["Authorization"] = f"Bearer {self._token}"
        response = self._send_patiently(request, options | {"timeout": TIMEOUT_SECONDS})
        if is_upload and response.status_code == 201 and "Location" in response.headers:
            response.status_code = 303  # The file's id is at that address, as after a redirect.
        return response

    def _send_patiently(
        self, request: requests.PreparedRequest, options: dict[str, Any]
    ) -> requests.Response:
        # A change that failed may have arrived all the same, so only readings are tried again.
        faults_left = TRIES_AFTER_A_FAULT if request.method == "GET" else 0
        for wait in WAITS_SECONDS:
            try:
                response = super().send(request, **options)
            except (requests.ConnectionError, requests.Timeout):
                if not faults_left:
                    raise
                faults_left -= 1
            else:
                if response.status_code >= 500 and faults_left:
                    faults_left -= 1
                elif not _is_throttled(response):
                    return response
                response.close()
            time.sleep(wait)
        raise CourseError("Canvas keeps saying that this token asks too much. Try again later.")


def _is_throttled(response: requests.Response) -> bool:
    status = response.status_code
    return status == 429 or (status == 403 and "Rate Limit Exceeded" in response.text)
