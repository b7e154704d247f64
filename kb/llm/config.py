"""Which model answers, as the environment says. Keys are read here and stay out of Django's settings."""

import json
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from django.conf import settings

from kb.llm.errors import ModelError
from kb.llm.local.process import running_server
from kb.llm.local.weights import Report
from kb.variables import variable

_OPENAI = "https://api.openai.com/v1"
_DEFAULT_LOCAL_NAME = "SmolLM3-3B"


class Variables(NamedTuple):
    """The names of those that set an endpoint, for messages."""

    model: str = "FACTLEDGER_MODEL"
    url: str = "OPENAI_BASE_URL"
    key: str = "OPENAI_API_KEY"


_FOR_CHAT = Variables()


@dataclass(frozen=True)
class Endpoint:
    url: str
    key: str = field(repr=False)
    model: str
    is_local: bool
    set_by: Variables = _FOR_CHAT

    def __str__(self) -> str:
        return "The local model" if self.is_local else f"The endpoint {_host(self.url)}"


def _host(url: str) -> str:
    """The rest of an address can hold a password."""
    return urlsplit(url).netloc.rpartition("@")[2]


def endpoint_host(for_embeddings: bool = False) -> str:
    """Of the endpoint that a named model is asked at. Empty when its address cannot be read."""
    url = variable((_for_embeddings() if for_embeddings else _FOR_CHAT).url) or _OPENAI
    return _host(url) if _is_web_address(url) else ""


def is_local() -> bool:
    """Naming a model is the only consent to send text elsewhere. A key or an address alone is none."""
    return not variable("FACTLEDGER_MODEL")


def model_name() -> str:
    return variable("FACTLEDGER_MODEL") or variable("FACTLEDGER_LOCAL_MODEL") or _DEFAULT_LOCAL_NAME


def endpoint(report: Report) -> Endpoint:
    """Fetches and starts the local model if it is the one needed."""
    if is_local():
        name = variable("FACTLEDGER_LOCAL_MODEL")
        server = running_server(settings.FACTLEDGER_HOME, settings.FACTLEDGER_CACHE, name, report)
        return Endpoint(server.url, server.key, model_name(), is_local=True)
    return _remote(_FOR_CHAT)


def embedding_endpoint() -> Endpoint:
    return _remote(_for_embeddings())


def _for_embeddings() -> Variables:
    """The chat model's, unless it has an address of its own. That one never gets the chat model's key."""
    own = Variables("FACTLEDGER_EMBEDDING_MODEL", "FACTLEDGER_EMBEDDING_URL", "FACTLEDGER_EMBEDDING_KEY")
    return own if variable(own.url) else Variables(own.model)


def _remote(names: Variables) -> Endpoint:
    url, key = variable(names.url) or _OPENAI, variable(names.key)
    if not _is_web_address(url):
        raise ModelError(f"{names.url} is not an address such as http://localhost:11434/v1.")
    if not key and url == _OPENAI:
        raise ModelError(f"{names.model} is set, so set {names.key}, or {names.url} for another endpoint.")
    if not (key.isascii() and key.isprintable()):
        raise ModelError(f"{names.key} has a character that no key has, such as a line break or a curly quote.")
    return Endpoint(url, key, variable(names.model), is_local=False, set_by=names)


def _is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0 and url.isprintable()
    except ValueError:
        return False


def timeout() -> float:
    text = variable("FACTLEDGER_MODEL_TIMEOUT") or ("900" if is_local() else "120")
    if not text.replace(".", "", 1).isdecimal() or not 0 < float(text) <= 86_400:
        raise ModelError(f"FACTLEDGER_MODEL_TIMEOUT is {text!r}, not a number of seconds up to 86400.")
    return float(text)


def options() -> dict[str, Any]:
    """Fields that the operator adds to every request, or with null removes from it."""
    try:
        fields = json.loads(variable("FACTLEDGER_MODEL_OPTIONS") or "{}")
    except ValueError:
        fields = None
    if not isinstance(fields, dict):
        raise ModelError('FACTLEDGER_MODEL_OPTIONS is not a JSON object such as {"reasoning_effort": "low"}.')
    return fields
