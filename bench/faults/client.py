"""A client that tries again while the server is away, as a careful user's would."""

import json
import threading
import time
from collections import Counter
from contextlib import closing
from http.client import HTTPConnection, HTTPException
from typing import Any

from django.core.files.uploadedfile import SimpleUploadedFile
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart

from bench.api import HttpFailure, Json
from kb.errors import Refused

HUNG, AWAY = "hung", "no answer"
HUNG_SECONDS = 60
_PAUSE_SECONDS = 0.25


class Stopped(Refused):
    """The server stayed away, or the run is over."""


class Client:
    def __init__(self, port: int, token: str) -> None:
        self._port, self._token = port, token
        # How each try ended: with a status, HUNG or AWAY.
        self.outcomes = Counter[str]()
        self.slowest_seconds = 0.0
        self.closed = threading.Event()

    def call(self, method: str, url: str, body: Json | None = None) -> Any:
        return json.loads(self.send(method, url, b"" if body is None else json.dumps(body).encode()))

    def upload(self, url: str, name: str, data: bytes, **fields: str) -> Any:
        form = encode_multipart(BOUNDARY, {"file": SimpleUploadedFile(name, data), **fields})
        return json.loads(self.send("POST", url, form, MULTIPART_CONTENT))

    def rows(self, url: str) -> list[Json]:
        page = self.call("GET", f"{url}?limit=1000")
        rows: list[Json] = page["results"]
        while page["next"]:
            page = self.call("GET", f"{url}?{page['next'].partition('?')[2]}")
            rows += page["results"]
        return rows

    def send(self, method: str, url: str, body: bytes = b"", kind: str = "application/json") -> bytes:
        """Raises HttpFailure when it is refused."""
        gives_up = time.monotonic() + 3 * HUNG_SECONDS
        while not self.closed.is_set() and (started := time.monotonic()) < gives_up:
            try:
                status, content = self.exchange(method, url, body, kind)
            except (OSError, HTTPException) as error:
                self.outcomes[HUNG if isinstance(error, TimeoutError) else AWAY] += 1
            else:
                self.outcomes[str(status)] += 1
                self.slowest_seconds = max(self.slowest_seconds, time.monotonic() - started)
                if status < 300:
                    return content
                if status < 500:
                    raise HttpFailure(f"HTTP {status} for {method} {url}: {content[:200].decode(errors='replace')}")
            self.closed.wait(_PAUSE_SECONDS)
        raise Stopped(f"{method} {url} was never answered.")

    def exchange(self, method: str, url: str, body: bytes, kind: str) -> tuple[int, bytes]:
        with closing(HTTPConnection("127.0.0.1", self._port, timeout=HUNG_SECONDS)) as connection:
            connection.request(method, url, body, {"Authorization": f"Bearer {self._token}", "Content-Type": kind})
            response = connection.getresponse()
            return response.status, response.read()
