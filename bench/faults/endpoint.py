"""A scripted model that gives both agents something to do, and hangs or fails when it is told to."""

import json
import re
import sys
import threading
import time
import zlib
from collections import Counter
from collections.abc import Callable
from typing import Any, Literal

from bench.api import Json
from bench.speed.endpoint import Endpoint

Work = Literal["reading", "agents"]
Mood = Literal["hang", "fail"]

_FACT = re.compile(r'^"(.*)"\n(\d+)\. ', re.M)


def _one_in(count: int, words: object) -> bool:
    """By the words alone, so that a request that is made again gets the same answer."""
    return zlib.crc32(str(words).encode()) % count == 0


def _verdicts(prompt: str) -> list[Json]:
    return [
        {"fact": int(number), "verdict": "retract" if _one_in(11, quote) else "keep", "quote": quote}
        | {"reason": "Scripted."}
        for quote, number in _FACT.findall(prompt)
    ]


def _second_votes(prompt: str) -> list[Json]:
    claims = re.findall(r"^(\d+)\. (.*)", prompt, re.M)
    return [{"claim": int(number), "stated": "unclear" if _one_in(4, words) else "no"} for number, words in claims]


def _decisions(prompt: str) -> list[Json]:
    """Too unsure of a third of the items to act alone, which leaves proposals for the reviewers."""
    return [
        {
            "item": item.pop("item"),
            "reason": "Scripted.",
            "action": "keep_apart" if "a" in item else "close_old" if "conflict" in item else "confirm",
            "confidence": 0.6 if _one_in(3, item) else 0.99,
        }
        for item in json.loads(prompt)["items"]
    ]


_AGENTS: dict[str, Callable[[str], list[Json]]] = {
    "verdicts": _verdicts,
    "answers": _second_votes,
    "decisions": _decisions,
}


class FallibleEndpoint(Endpoint):
    def __init__(self, hang_seconds: float) -> None:
        super().__init__()
        self.asked, self.spoiled = Counter[Work](), Counter[Mood]()
        self._hang_seconds = hang_seconds
        self._lock = threading.Lock()
        self._armed: tuple[Work, Mood, float] | None = None
        self._mood: Mood = "fail"
        self._mood_ends = 0.0

    def misbehave(self, mood: Mood, work: Work, seconds: float) -> None:
        """To every request for that long, from the next one for that work."""
        self._armed = (work, mood, seconds)

    def has_recovered(self) -> bool:
        with self._lock:
            return not self._armed and time.monotonic() > self._mood_ends

    def answer(self, body: Json) -> Json:
        field = body["response_format"]["json_schema"]["schema"]["required"][0] if "response_format" in body else ""
        prompt = body["messages"][-1]["content"] if field else ""
        # Alignment asks for "answers" too.
        is_an_agents = field in _AGENTS and (field != "answers" or "Claims:\n" in prompt)
        if mood := self._meet("agents" if is_an_agents else "reading" if field == "statements" else None):
            return self._spoil(mood)
        if is_an_agents:
            content = {field: _AGENTS[field](prompt)}
        elif field == "statements":
            content = json.loads(super().answer(body)["choices"][0]["message"]["content"])
            for statement in content[field]:
                statement["sure"] = not _one_in(7, statement["quote"])
        else:
            return super().answer(body)
        return {"choices": [{"message": {"content": json.dumps(content)}, "finish_reason": "stop"}]}

    def handle_error(self, request: Any, client_address: Any) -> None:
        """A killed process leaves half a request."""
        if not isinstance(sys.exc_info()[1], json.JSONDecodeError):
            super().handle_error(request, client_address)

    def _meet(self, work: Work | None) -> Mood | None:
        with self._lock:
            self.asked.update([work] if work else [])
            if self._armed and self._armed[0] == work:
                (_, self._mood, seconds), self._armed = self._armed, None
                self._mood_ends = time.monotonic() + seconds
            if time.monotonic() > self._mood_ends:
                return None
            self.spoiled[self._mood] += 1
            return self._mood

    def _spoil(self, mood: Mood) -> Json:
        if mood == "hang":
            time.sleep(self._hang_seconds)
        elif self.spoiled[mood] % 2:
            return {"error": {"message": "Overloaded."}}
        # The server then closes the connection without a word.
        raise ConnectionResetError
