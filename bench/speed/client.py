"""A signed-in HTTP client. It is the standard library's, whose own time is small beside the server's."""

import json
import time
from http.client import HTTPConnection
from typing import Any
from urllib.parse import urlencode

from django.conf import settings
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart

from bench.api import HttpFailure, Json
from kb.tokens import issue_token

_CSRF = "c" * 32
_KEPT_BYTES = 2**23
# The server closes a connection that has been quiet for long.
_QUIET_SECONDS = 5


class Http:
    """With no port, requests are served in this process, where they can be profiled."""

    def __init__(self, user: User, port: int | None) -> None:
        self._connection = HTTPConnection("127.0.0.1", port) if port else None
        self._used = time.monotonic()
        self._browser = Client()
        self._browser.force_login(user)
        self._browser.cookies[settings.CSRF_COOKIE_NAME] = _CSRF
        cookies = "; ".join(f"{name}={cookie.value}" for name, cookie in self._browser.cookies.items())
        self._for_pages = {"Cookie": cookies, "X-CSRFToken": _CSRF}
        self._for_api = {
            "Authorization": f"Bearer {issue_token(user, 'benchmark run')[1]}",
            "Accept": "application/json, text/event-stream",
        }

    def send(self, method: str, url: str, body: bytes = b"", kind: str = "application/json") -> bytes:
        """Reads the whole answer, and returns its last megabytes."""
        headers = {"Host": "localhost"} | (self._for_pages if url.startswith("/admin/") else self._for_api)
        if self._connection:
            if time.monotonic() > self._used + _QUIET_SECONDS:
                self._connection.close()
            self._connection.request(method, url, body or None, headers | {"Content-Type": kind})
            response = self._connection.getresponse()
            status, content = response.status, b""
            while part := response.read(_KEPT_BYTES):
                content = part
            self._used = time.monotonic()
        else:
            reply = self._browser.generic(method, url, body, kind, headers=headers)
            status, content = reply.status_code, reply.getvalue()
        # A page answers a form by redirecting, but a redirected read would time the wrong page.
        if status >= (300 if method == "GET" else 400):
            raise HttpFailure(f"HTTP {status} for {method} {url}: {' '.join(str(content[:200])[2:-1].split())}")
        return content

    def call(self, method: str, url: str, body: Json | None = None) -> Any:
        return json.loads(self.send(method, url, b"" if body is None else json.dumps(body).encode()))

    def submit(self, url: str, **fields: object) -> bytes:
        return self.send("POST", url, urlencode(fields).encode(), "application/x-www-form-urlencoded")

    def upload(self, url: str, name: str, data: bytes) -> bytes:
        form = encode_multipart(BOUNDARY, {"file": SimpleUploadedFile(name, data)})
        return self.send("POST", url, form, MULTIPART_CONTENT)
