"""Turns what a model wrote into JSON or into probabilities. Raises BadReply, which names the fault."""

import json
import math
import re
from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel, Field, field_validator

from kb.llm.errors import BadReply

# With less than this on the options, the model was starting a sentence or a thought, not answering.
_LEAST_MASS = 0.1
_THOUGHT = re.compile(r"\A\s*<(think|thinking)>.*?(</\1>|\Z)|\A[^{\[]*?</think>", re.DOTALL)
_JSON_START = re.compile(r"[{\[]")
_MOST_FALSE_STARTS = 50
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


class Alternative(BaseModel):
    token: str
    logprob: float | None = None


class Position(Alternative):
    top_logprobs: list[Alternative] | None = None


class Logprobs(BaseModel):
    content: list[Position] | None = None


class Content(BaseModel):
    content: str | None = None
    refusal: str | None = None

    @field_validator("content", mode="before")
    @classmethod
    def _join_parts(cls, value: Any) -> Any:
        if isinstance(value, list):
            return "".join(str(part.get("text", "")) for part in value if isinstance(part, dict))
        return value


class Reply(BaseModel):
    """The parts of a completion's choice that are used."""

    message: Content = Field(default_factory=Content)
    finish_reason: str | None = None
    logprobs: Logprobs | None = None

    @property
    def text(self) -> str:
        return _THOUGHT.sub("", self.message.content or "", count=1).strip()

    @property
    def is_cut_off(self) -> bool:
        return self.finish_reason == "length"


def json_of(reply: Reply, schema: dict[str, Any]) -> Any:
    """Checks the top level only: the caller keeps the good items and drops the others."""
    if reply.is_cut_off:
        raise BadReply("the reply was cut off at its token limit")
    if reply.finish_reason == "content_filter" or reply.message.refusal:
        raise BadReply("the model or its content filter declined to answer")
    if not reply.text:
        raise BadReply("the reply was empty")
    values = _json_values(reply.text)
    if answers := [value for value in values if _fits(value, schema) and not _is_schema(value, schema)]:
        return answers[-1]
    if any(_is_schema(value, schema) for value in values):
        raise BadReply("the reply was the JSON schema itself")
    raise BadReply("the reply did not have the fields asked for" if values else "the reply was not whole JSON")


def _json_values(text: str) -> list[Any]:
    """The outermost JSON values in a text, whatever fences or remarks surround them."""
    decoder = json.JSONDecoder(parse_constant=lambda name: None, strict=False)
    values: list[Any] = []
    position = false_starts = 0
    while false_starts < _MOST_FALSE_STARTS and (start := _JSON_START.search(text, position)):
        try:
            value, position = decoder.raw_decode(text, start.start())
            values.append(_storable(value))
        except json.JSONDecodeError as error:
            # Resume past the fault, so that a piece of a broken value is not taken for the whole.
            position = max(error.pos, start.end())
            false_starts += 1
        except (RecursionError, ValueError):
            break
    return values


def _storable(value: Any) -> Any:
    """JSON escapes can spell characters and numbers that PostgreSQL refuses."""
    match value:
        case str():
            return _UNSTORABLE.sub("\ufffd", value)
        case float() if not math.isfinite(value):
            return None
        case list():
            return [_storable(item) for item in value]
        case dict():
            return {_storable(key): _storable(item) for key, item in value.items()}
    return value


def _fits(value: Any, schema: dict[str, Any]) -> bool:
    if schema.get("type") == "array":
        return isinstance(value, list)
    if not isinstance(value, dict):
        return False
    fields = schema.get("properties", {})
    return all(
        key in value and (fields.get(key, {}).get("type") != "array" or isinstance(value[key], list))
        for key in schema.get("required", ())
    )


def _is_schema(value: Any, schema: dict[str, Any]) -> bool:
    fields = schema.get("properties", {})
    return isinstance(value, dict) and (
        value == schema or ("properties" not in fields and value.get("type") == "object" and "properties" in value)
    )


def first_tokens(reply: Reply) -> dict[str, float]:
    odds: dict[str, float] = {}
    for first in (reply.logprobs.content or [])[:1] if reply.logprobs else ():
        for alternative in first.top_logprobs or [first]:
            if alternative.logprob is not None:
                odds[alternative.token] = odds.get(alternative.token, 0) + math.exp(min(alternative.logprob, 0))
    return odds


def odds_of(reply: Reply, options: Sequence[str]) -> dict[str, float] | None:
    """The first token's probabilities, shared out over the options. None if they say too little."""
    mass = dict.fromkeys(options, 0.0)
    for token, share in first_tokens(reply).items():
        if option := _option_begun(token, options):
            mass[option] += share
    total = sum(mass.values())
    return {option: share / total for option, share in mass.items()} if total >= _LEAST_MASS else None


def _option_begun(token: str, options: Sequence[str]) -> str | None:
    word = _bare(token)
    fitting = [option for option in options if _bare(option) == word]
    if not fitting and len(word) > 1:
        fitting = [option for option in options if _bare(option).startswith(word)]
    return fitting[0] if len(fitting) == 1 else None


def _bare(text: str) -> str:
    return text.strip(" \t\r\n*\"'`.,:()[]").casefold()


def written_choice(reply: Reply, options: Sequence[str]) -> dict[str, float]:
    """Without probabilities, the option that the reply opens with has them all."""
    answer = _bare(reply.text)
    for option in sorted(options, key=len, reverse=True):
        if re.match(rf"{re.escape(_bare(option))}(?!\w| \w)", answer):
            return {other: float(other == option) for other in options}
    raise BadReply(f"the reply was not one of {', '.join(options)}")
