"""The one way to ask a model anything."""

import json
import random
from collections.abc import Callable, Mapping, Sequence
from time import monotonic, sleep
from typing import Any, TypeVar

from pydantic import ValidationError

from kb.llm import config, dialects, replies, usage
from kb.llm.errors import BadReply, TimedOut, Unavailable
from kb.llm.local.weights import Report
from kb.llm.replies import Reply
from kb.models import Base, ModelCall, Version

Message = Mapping[str, str]
Answer = TypeVar("Answer")

# Seconds between tries at a busy endpoint. A longer Retry-After is waited out, up to LONGEST_PAUSE.
PAUSES: Sequence[float] = (1, 2, 4)
LONGEST_PAUSE = 60
TRIES = 3
# Reasoning models spend their limit on thought first.
_ROOM_TO_THINK = 4096
_ALTERNATIVES = 20


class Model:
    """The configured model, charged to a base and a version. With no base, it needs no database.

    `report` is told what a request is waiting for, and then "" once the wait is over.
    """

    def __init__(self, base: Base | None = None, version: Version | None = None, report: Report | None = None) -> None:
        self.base, self.version = base, version
        self.report: Report = report or (lambda activity: None)
        self.is_local = config.is_local()
        self.name = config.model_name()
        # The requests that it has charged to the base.
        self.calls: list[ModelCall] = []

    def structured(self, purpose: str, messages: Sequence[Message], schema: dict[str, Any], max_tokens: int) -> Any:
        """Parsed JSON that has the schema's required top-level fields. Its items are the caller's to check."""
        body = self._body(messages, max_tokens)
        body["response_format"] = {"type": "json_schema", "json_schema": {"name": "reply", "schema": schema}}

        def read(reply: Reply) -> Any:
            try:
                return replies.json_of(reply, schema)
            except BadReply:
                if reply.is_cut_off:
                    body["max_tokens"] = body["max_tokens"] * 2 + (0 if self.is_local else _ROOM_TO_THINK)
                else:
                    body["messages"] = dialects.with_schema(body["messages"], schema)
                raise

        return self._ask(purpose, body, read)

    def choose(self, purpose: str, messages: Sequence[Message], options: Sequence[str]) -> dict[str, float]:
        """Each option's probability as the answer's first token. An endpoint that gives none yields 1 and 0."""
        body = self._body(messages, 1) | {"logprobs": True, "top_logprobs": _ALTERNATIVES}

        def read(reply: Reply) -> dict[str, float]:
            if odds := replies.odds_of(reply, options):
                return odds
            try:
                return replies.written_choice(reply, options)
            except BadReply:
                if self.is_local:
                    body["grammar"] = "root ::= " + " | ".join(json.dumps(option) for option in options)
                body["max_tokens"] = 16 if self.is_local else _ROOM_TO_THINK
                raise

        return self._ask(purpose, body, read)

    def first_tokens(self, purpose: str, messages: Sequence[Message]) -> dict[str, float]:
        """The likeliest first tokens of a free answer, with their probabilities. Empty if the endpoint gives none."""
        body = self._body(messages, 1) | {"logprobs": True, "top_logprobs": _ALTERNATIVES}
        return self._ask(purpose, body, replies.first_tokens)

    def _body(self, messages: Sequence[Message], max_tokens: int) -> dict[str, Any]:
        turns = [{"role": message["role"], "content": self._as_text(message["content"])} for message in messages]
        return {"model": self.name, "messages": turns, "temperature": 0, "max_tokens": max_tokens, "stream": False}

    def _as_text(self, content: str) -> str:
        # llama.cpp reads a marker such as <|im_end|> as the end of the turn, even inside a document.
        return content.replace("<|", "< |") if self.is_local else content

    def _ask(self, purpose: str, body: dict[str, Any], read: Callable[[Reply], Answer]) -> Answer:
        """`read` may amend `body` for the next try."""
        for _ in range(TRIES):
            try:
                return read(_reply_in(self._complete(purpose, body)))
            except BadReply as error:
                fault = error
        raise BadReply(f"{self.name} gave no usable answer in {TRIES} tries: {fault}.")

    def _complete(self, purpose: str, body: dict[str, Any]) -> dict[str, Any]:
        for pause in PAUSES:
            try:
                return self._in_its_dialect(purpose, body)
            except Unavailable as error:
                if isinstance(error, TimedOut) or error.wait > LONGEST_PAUSE:
                    raise
                self.report(f"Waiting to try again. {error}")
                sleep(max(error.wait, pause * random.uniform(0.75, 1.25)))
                self.report("")
        return self._in_its_dialect(purpose, body)

    def _in_its_dialect(self, purpose: str, body: dict[str, Any]) -> dict[str, Any]:
        # Importing `openai` is slow, and most processes never ask a model.
        from kb.llm import transport

        timeout, options = config.timeout(), config.options()
        endpoint = config.endpoint(self.report)
        while True:
            made = dialects.concessions(endpoint)
            sent = {name: value for name, value in (dialects.spoken(body, made) | options).items() if value is not None}
            started, completion = monotonic(), None
            try:
                completion = transport.send(endpoint, sent, timeout)
                return completion
            except transport.Rejected as error:
                if not dialects.concede(endpoint, body, made, error.cause):
                    raise
            finally:
                self._record(purpose, sent, completion, monotonic() - started)

    def _record(self, purpose: str, body: dict[str, Any], completion: dict[str, Any] | None, seconds: float) -> None:
        if self.base is not None:
            call = ModelCall(
                base=self.base,
                version=self.version,
                purpose=purpose,
                model=self.name,
                seconds=seconds,
                answered=completion is not None,
                **usage.tokens_of(body, completion),
            )
            self.calls.append(call)
            self.keep(call)

    def keep(self, call: ModelCall) -> None:
        call.save()


def _reply_in(completion: dict[str, Any]) -> Reply:
    try:
        return Reply.model_validate(completion["choices"][0])
    except (LookupError, TypeError, ValidationError):
        raise BadReply("the answer held no reply") from None
