"""A perfect model and an embedder of hashed words, on loopback. They measure plumbing, never quality."""

import json
import re
import threading
import time
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import lru_cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from unittest.mock import patch

import numpy as np
from pydantic_core import to_json

from bench.api import Json
from bench.speed.notes import RELATIONS
from kb.llm.embeddings import remote
from kb.llm.embeddings.arrays import Vectors

DIMENSIONS = 384
CHARACTERS_A_TOKEN = 4
EMBEDDING = "embedding"

_NAME = r"[A-Z][a-z]+(?: [A-Z][a-z]+)?"
_BY_PHRASE = {relation.phrase: relation for relation in RELATIONS}
_SENTENCE = re.compile(rf"({_NAME}) ({'|'.join(_BY_PHRASE)}) ({_NAME}) since (\d+ \w+ \d+)[^.]*\.")


@lru_cache(maxsize=50_000)
def _direction(word: str) -> Vectors:
    """An invented name weighs three times a common word."""
    weight = 3 if re.fullmatch("(?:[^aeiou][aeiou]){3}", word) else 1
    return weight * np.random.default_rng(zlib.crc32(word.encode())).standard_normal(DIMENSIONS, np.float32)


def embed(texts: Sequence[str]) -> Vectors:
    words = (re.findall(r"\w+", text.lower()) or [""] for text in texts)
    return np.array([np.sum([_direction(word) for word in each], axis=0) for each in words])


def embedding_in_process() -> AbstractContextManager[Any]:
    """As the default embedder runs, and the peer's. Other processes still ask the endpoint."""
    return patch.object(remote, "embed", lambda base, texts, in_a_hurry: embed(texts))


def _read(prompt: str) -> list[Json]:
    return [
        {
            "quote": found[0],
            "subject": found[1],
            "subject_class": _BY_PHRASE[found[2]].subject,
            "property": _BY_PHRASE[found[2]].key,
            "phrase": found[2],
            "object": found[3],
            "object_class": _BY_PHRASE[found[2]].object,
            "from": found[4],
        }
        for found in _SENTENCE.finditer(" ".join(prompt.rpartition("\nText:\n")[2].split()))
    ]


def _keep_all(prompt: str) -> list[Json]:
    return [{"fact": int(number), "verdict": "keep"} for number in re.findall(r"^(\d+)\. .* \| ", prompt, re.M)]


def _govern(prompt: str) -> list[Json]:
    """No two names of the notes mean one entity. Whatever else waits is left to people."""
    return [
        {"item": item["item"], "reason": "Scripted.", "action": "keep_apart" if "a" in item else "unsure"}
        | {"confidence": 0.99}
        for item in json.loads(prompt)["items"]
    ]


def _imply_nothing(prompt: str) -> list[Json]:
    return [{"item": item["item"], "options": []} for item in json.loads(prompt)["items"]]


# By the field that the request's schema asks for.
_SCRIPTS = {
    "statements": ("reading", _read),
    "verdicts": ("errata", _keep_all),
    "decisions": ("governor", _govern),
    "answers": ("alignment", _imply_nothing),
}


class Endpoint(ThreadingHTTPServer):
    request_queue_size = 512

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        # Seconds that the chat model takes over a reply.
        self.delay = 0.0
        self._counting = threading.Lock()
        self._in_flight = 0
        self.reset()

    def reset(self) -> None:
        self.requests, self.characters = Counter[str](), Counter[str]()
        self.most_readings_in_flight = 0

    @property
    def variables(self) -> dict[str, str]:
        url = f"http://127.0.0.1:{self.server_port}/v1"
        return {"OPENAI_BASE_URL": url, "FACTLEDGER_MODEL": "scripted", "FACTLEDGER_EMBEDDING_MODEL": "hashed-words"}

    def answer(self, body: Json) -> Json:
        if "input" in body:
            self._count(EMBEDDING, 0)
            return {"data": [{"embedding": vector} for vector in embed(body["input"]).astype(float).round(4).tolist()]}
        schema = body.get("response_format", {}).get("json_schema", {}).get("schema")
        purpose, content = "chat", "A"
        if schema:
            field = schema["required"][0]
            purpose, script = _SCRIPTS[field]
            content = json.dumps({field: script(body["messages"][-1]["content"])})
        # The peer's client puts the schema into its prompt, so ours counts too.
        prompt = [message["content"] for message in body["messages"]] + [json.dumps(schema)] * bool(schema)
        self._count(purpose, sum(map(len, prompt)))
        self._take_its_time(is_reading=purpose == "reading")
        return {"choices": [{"message": {"role": "assistant", "content": content}, "finish_reason": "stop"}]}

    def _count(self, purpose: str, characters: int) -> None:
        with self._counting:
            self.requests[purpose] += 1
            self.characters[purpose] += characters

    def _take_its_time(self, is_reading: bool) -> None:
        with self._counting:
            self._in_flight += is_reading
            self.most_readings_in_flight = max(self.most_readings_in_flight, self._in_flight)
        time.sleep(self.delay)
        with self._counting:
            self._in_flight -= is_reading


class _Handler(BaseHTTPRequestHandler):
    server: Endpoint
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with suppress(ConnectionError):
            super().handle()

    def do_POST(self) -> None:
        reply = to_json(self.server.answer(json.loads(self.rfile.read(int(self.headers["Content-Length"])))))
        self.send_response_only(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)


@contextmanager
def scripted_endpoint() -> Iterator[Endpoint]:
    """This process, and those that it starts, use it as their model."""
    with Endpoint() as endpoint, patch.dict("os.environ", endpoint.variables):
        threading.Thread(target=endpoint.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield endpoint
        finally:
            endpoint.shutdown()
