"""Sends one request through the `openai` client, and words whatever goes wrong."""

import ipaddress
import json
import re
import time
from contextlib import closing
from functools import lru_cache
from typing import Any
from urllib.parse import urlsplit

import httpx2
import openai
from django.utils.http import parse_http_date

from kb.llm import streams
from kb.llm.config import Endpoint
from kb.llm.dialects import NO_ROOM_TO_ANSWER
from kb.llm.errors import BadReply, ModelError, TimedOut, TooLong, Unavailable
from kb.secrets import HIDDEN, hide

_CONNECT_SECONDS = 10
_LONGEST_WAIT = 86_400
_LONGEST_CAUSE = 300
# A shorter one may be a placeholder that documents use as a word.
_SHORTEST_KEY_IN_A_REPLY = 20
_TOO_LONG = re.compile(r"context[ _](length|size|window)|too long|too large", re.IGNORECASE)
# llama.cpp says this, with status 500, of a text that is too long to embed.
_PAST_THE_BATCH = "physical batch size"


class Rejected(ModelError):
    """The endpoint refused the request's form. `cause` has its words, which may name a field."""

    def __init__(self, endpoint: Endpoint, cause: str) -> None:
        super().__init__(
            f"{endpoint} refused the request: {cause} "
            "Check FACTLEDGER_MODEL, or set or remove the field at fault in FACTLEDGER_MODEL_OPTIONS."
        )
        self.cause = cause


def send(endpoint: Endpoint, body: dict[str, Any], timeout: float, path: str = "/chat/completions") -> dict[str, Any]:
    """Errors are raised with no chained cause, since the library's own may repeat the key."""
    client = _client(endpoint)
    limits = openai.Timeout(timeout, connect=min(timeout, _CONNECT_SECONDS))
    deadline = time.monotonic() + timeout
    try:
        response = client.post(
            path,
            body=body,
            cast_to=httpx2.Response,
            options={"timeout": limits, "headers": _headers(client, endpoint)},
            stream=True,
        )
        content = _without_keys(_received(response, deadline))
        completion = streams.completion_of(content) if streams.is_stream(content) else json.loads(content)
    except openai.APIStatusError as error:
        raise _refusal(endpoint, error) from None
    except (openai.APIConnectionError, httpx2.RequestError) as error:
        fault = error.__cause__ if isinstance(error, openai.APIConnectionError) else error
        if isinstance(fault, httpx2.ReadTimeout):
            raise TimedOut(f"{endpoint} did not answer in {timeout:g} s (FACTLEDGER_MODEL_TIMEOUT).") from None
        cause = _cause(endpoint, fault)
        raise Unavailable(f"{endpoint} could not be reached, or stopped in mid-reply: {cause}") from None
    except ValueError:
        completion = None
    if not isinstance(completion, dict):
        raise BadReply("the answer was not a chat completion; check OPENAI_BASE_URL")
    if completion.get("error") and not completion.get("choices"):
        raise Unavailable(f"{endpoint} reported an error: {_cause(endpoint, completion['error'])}")
    return completion


def _received(response: httpx2.Response, deadline: float) -> bytes:
    """Some gateways send blank lines while they wait, and the library's timeout starts anew with each."""
    content = bytearray()
    with closing(response):
        for part in response.iter_bytes():
            if time.monotonic() > deadline:
                raise httpx2.ReadTimeout("The reply did not end.")
            content += part
    return bytes(content)


def _without_keys(content: bytes) -> bytes:
    """A reply is stored and shown. Latin-1 leaves every other byte as it is."""
    return hide(content.decode("latin-1"), _SHORTEST_KEY_IN_A_REPLY).encode("latin-1")


@lru_cache(maxsize=4)
def _client(endpoint: Endpoint) -> openai.OpenAI:
    return openai.OpenAI(
        base_url=endpoint.url,
        api_key=endpoint.key or "none",
        # The caller retries, so that every request is in the account.
        max_retries=0,
        # A proxy must not see loopback traffic, and a redirect must not take text to a host that nobody named.
        http_client=openai.DefaultHttpxClient(trust_env=not _is_loopback(endpoint.url), follow_redirects=False),
    )


def _headers(client: openai.OpenAI, endpoint: Endpoint) -> dict[str, Any]:
    """The library adds headers from OPENAI_* variables. None of those is meant for the local model."""
    if not endpoint.is_local:
        return {}
    json_type = "application/json"
    ours = {"Authorization": f"Bearer {endpoint.key}", "Accept": json_type, "Content-Type": json_type}
    return {name: openai.omit for name in client.default_headers if name.title() not in ours} | ours


def _is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _refusal(endpoint: Endpoint, error: openai.APIStatusError) -> ModelError:
    status, cause = error.status_code, _cause(endpoint, error.body)
    if status == 401:
        # Its own words are left out: endpoints quote part of the key back.
        return ModelError(f"{endpoint} says that the key is wrong or missing (401). Check {endpoint.set_by.key}.")
    if status == 403 and "logprobs" in cause:
        # OpenAI's reasoning models.
        return Rejected(endpoint, cause)
    if status == 403:
        return ModelError(f"{endpoint} says that {endpoint.set_by.key} may not use {endpoint.model} (403): {cause}")
    if status == 402 or error.code == "insufficient_quota":
        return ModelError(f"{endpoint} says that the account is out of credit ({status}): {cause}")
    if status in (408, 409, 429) or (status >= 500 and _PAST_THE_BATCH not in cause):
        return Unavailable(f"{endpoint} is busy or failing ({status}): {cause}", _retry_after(error.response))
    if status == 413 or (_TOO_LONG.search(cause) and not re.search(NO_ROOM_TO_ANSWER, cause)):
        return TooLong(f"{endpoint} says that the request is too long for {endpoint.model}: {cause}")
    if error.code == "content_filter":
        return BadReply("the endpoint's content filter refused the text")
    if status in (400, 422):
        named = error.param and str(error.param) not in cause
        return Rejected(endpoint, _cause(endpoint, f"{error.param}: {cause}") if named else cause)
    return ModelError(f"{endpoint} answered {status}: {cause} Check {endpoint.set_by.url} and {endpoint.set_by.model}.")


def _retry_after(response: httpx2.Response) -> float:
    text = response.headers.get("retry-after", "")
    try:
        seconds = float(text) if text[:1].isdigit() else parse_http_date(text) - time.time()
    except ValueError:
        return 0
    return min(max(seconds, 0), _LONGEST_WAIT)


def _cause(endpoint: Endpoint, said: object) -> str:
    """The endpoint's own words: short, on one line, and with no secret in them."""
    text = str(said.get("message") or said if isinstance(said, dict) else said or "no reason given")
    for secret in filter(None, (endpoint.key, urlsplit(endpoint.url).password)):
        text = text.replace(secret, HIDDEN)
    words = "".join(char if char.isprintable() else " " for char in hide(text)[:_LONGEST_CAUSE]).split()
    return " ".join(words).rstrip(".") + "."
