"""Takes the operator's keys and passwords out of text that is about to be shown, stored or logged."""

import json
import re
from base64 import b64encode
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any
from urllib.parse import quote, unquote

from kb.variables import variable

HIDDEN = "[key]"
# A shorter one, such as Ollama's placeholder, is likely to be a word of the text too.
SHORTEST = 8
_KEYS = ("OPENAI_API_KEY", "FACTLEDGER_EMBEDDING_KEY", "FACTLEDGER_SECRET_KEY", "PGPASSWORD", "HF_TOKEN")
_ADDRESSES = ("OPENAI_BASE_URL", "FACTLEDGER_EMBEDDING_URL", "DATABASE_URL", "REDIS_URL")
_OPTIONS = ("FACTLEDGER_MODEL_OPTIONS", "FACTLEDGER_STORAGE")
_SECRET_NAME = re.compile("key|token|secret|pass|auth|credential|signature|connection_string", re.IGNORECASE)


def hide(text: str, shortest: int = SHORTEST) -> str:
    for secret in _spellings(*map(variable, (*_KEYS, *_ADDRESSES, *_OPTIONS))):
        if len(secret) >= shortest:
            text = text.replace(secret, HIDDEN)
    return text


@lru_cache(maxsize=1)
def _spellings(*values: str) -> list[str]:
    """Plain, in an address and in JSON. The longest first, since one may hold another."""
    given = dict(zip((*_KEYS, *_ADDRESSES, *_OPTIONS), values, strict=True))
    found = [given[name] for name in _KEYS]
    for name in _ADDRESSES:
        found += _in_address(given[name])
    for name in _OPTIONS:
        with suppress(ValueError):
            found += _in_options(json.loads(given[name]))
    escaped = [json.dumps(secret)[1:-1] for secret in found]
    spelt = {*found, *escaped, *(one.replace("/", "\\/") for one in escaped), *(quote(one, safe="") for one in found)}
    return sorted(filter(None, spelt), key=len, reverse=True)


def _in_address(address: str) -> Iterator[str]:
    if login := re.search(r"://([^:/@]*:([^/]*))@", address):
        yield from (login[2], unquote(login[2]), b64encode(unquote(login[1]).encode()).decode())
    for name, value in re.findall(r"([\w-]+)=([^&\s]+)", address):
        if _SECRET_NAME.search(name):
            yield from (value, unquote(value))


def _in_options(value: Any, is_secret: bool = False) -> Iterator[str]:
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _in_options(inner, is_secret or bool(_SECRET_NAME.search(name)))
    elif isinstance(value, list):
        for inner in value:
            yield from _in_options(inner, is_secret)
    elif isinstance(value, str):
        yield from (value, value.removeprefix("Bearer ")) if is_secret else _in_address(value)
