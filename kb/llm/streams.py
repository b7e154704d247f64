"""Some endpoints answer with an event stream although none was asked for. This makes one completion of it."""

import json
import re
from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel

from kb.llm.errors import BadReply
from kb.llm.replies import Content, Logprobs

_OPENING = re.compile(rb"\s*(?:data|event|id|retry)?:")
_DONE = "[DONE]"


class _Choice(BaseModel):
    delta: Content | None = None
    finish_reason: str | None = None
    logprobs: Logprobs | None = None


class _Frame(BaseModel):
    choices: list[_Choice] | None = None
    usage: dict[str, Any] | None = None
    error: Any = None


def is_stream(content: bytes) -> bool:
    return bool(_OPENING.match(content))


def completion_of(content: bytes) -> dict[str, Any]:
    """Raises BadReply for a stream that just stops: the text so far may look whole, and not be."""
    choices: list[_Choice] = []
    usage, has_ended = None, False
    for data in _events(content.decode(errors="replace")):
        if data == _DONE:
            has_ended = True
            break
        try:
            frame = _Frame.model_validate(json.loads(data))
        except ValueError:
            raise BadReply("the streamed reply broke off or held a frame that could not be read") from None
        if frame.error:
            return {"error": frame.error}
        choices += (frame.choices or [])[:1]
        # Where every frame has it, it is the total so far.
        usage = frame.usage or usage
    finish_reason = next((choice.finish_reason for choice in reversed(choices) if choice.finish_reason), None)
    if not (finish_reason or has_ended):
        raise BadReply("the streamed reply stopped before its end")
    deltas = [choice.delta for choice in choices if choice.delta]
    message = {part: "".join(getattr(delta, part) or "" for delta in deltas) for part in ("content", "refusal")}
    odds = next(
        (choice.logprobs.model_dump() for choice in choices if choice.logprobs and choice.logprobs.content), None
    )
    return {"choices": [{"message": message, "finish_reason": finish_reason, "logprobs": odds}], "usage": usage}


def _events(text: str) -> Iterator[str]:
    for event in re.sub(r"\r\n?", "\n", text).split("\n\n"):
        if data := "\n".join(line[5:].strip(" ") for line in event.split("\n") if line.startswith("data:")):
            yield data
