"""Endpoints differ in the request fields they take. Each one's refusals are learnt once in a process."""

import json
import re
from collections import defaultdict
from typing import Any

from kb.llm.config import Endpoint

# vLLM and OpenAI refuse a prompt that fits, if it leaves less room than the token limit asks for.
NO_ROOM_TO_ANSWER = r"tokens'? is too large|requested [1-9]\d* output tokens|[1-9]\d* in the completion"
# Each way of doing without, and the words in a refusal that call for it. They are tried in this order.
_CONCESSIONS = {
    "no temperature": "temperature",
    "max_completion_tokens": "max_(completion_)?tokens",
    "no token limit": f"max_(completion_)?tokens|{NO_ROOM_TO_ANSWER}",
    "json_object": "json.?schema|response.?format|structured output",
    "no response_format": "json.?object|json mode|response.?format",
    "no logprobs": "log.?prob",
}
_learnt: defaultdict[tuple[str, str], set[str]] = defaultdict(set)


def concessions(endpoint: Endpoint) -> frozenset[str]:
    return frozenset(_learnt[endpoint.url, endpoint.model])


def concede(endpoint: Endpoint, body: dict[str, Any], made: frozenset[str], refusal: str) -> bool:
    """Learns to do without what the refusal names. False when nothing is left to give up."""
    for concession, words in _CONCESSIONS.items():
        if re.search(words, refusal, re.IGNORECASE) and spoken(body, made | {concession}) != spoken(body, made):
            _learnt[endpoint.url, endpoint.model].add(concession)
            return True
    return False


def spoken(body: dict[str, Any], made: frozenset[str]) -> dict[str, Any]:
    body = dict(body)
    if "no temperature" in made:
        body.pop("temperature", None)
    if "no token limit" in made:
        body.pop("max_tokens", None)
    elif "max_completion_tokens" in made:
        body["max_completion_tokens"] = body.pop("max_tokens")
    if "no logprobs" in made:
        body.pop("logprobs", None)
        body.pop("top_logprobs", None)
    if "response_format" in body and made & {"json_object", "no response_format"}:
        body["messages"] = with_schema(body["messages"], body.pop("response_format")["json_schema"]["schema"])
        if "no response_format" not in made:
            body["response_format"] = {"type": "json_object"}
    return body


def with_schema(messages: list[dict[str, str]], schema: dict[str, Any]) -> list[dict[str, str]]:
    """Spells the schema out, for an endpoint that does not enforce it."""
    request = f"\n\nAnswer with JSON that fits this schema, not with the schema itself:\n{json.dumps(schema)}"
    if any(message["content"].endswith(request) for message in messages):
        return messages
    last = max(number for number, message in enumerate(messages) if message["role"] == "user")
    return [*messages[:last], {"role": "user", "content": messages[last]["content"] + request}, *messages[last + 1 :]]
