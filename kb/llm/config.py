"""Which model answers, as the environment says. Keys are read here and stay out of Django's settings."""

import json
import os
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings

from kb.llm.errors import ModelError
from kb.llm.local.process import running_server
from kb.llm.local.weights import Report

_OPENAI = "https://api.openai.com/v1"
_DEFAULT_LOCAL_NAME = "SmolLM3-3B"


@dataclass(frozen=True)
class Endpoint:
    url: str
    key: str = field(repr=False)
    model: str
    is_local: bool

    def __str__(self) -> str:
        return "The local model" if self.is_local else f"The endpoint {_host(self.url)}"


def _host(url: str) -> str:
    """The rest of an address can hold a password."""
    return urlsplit(url).netloc.rpartition("@")[2]


def endpoint_host() -> str:
    """Of the endpoint that a named model is asked at. Empty when its address cannot be read."""
    url = _variable("OPENAI_BASE_URL") or _OPENAI
    return _host(url) if _is_web_address(url) else ""


def _variable(name: str) -> str:
    return os.environ.get(name, "").strip()


def is_local() -> bool:
    """Naming a model is the only consent to send text elsewhere. A key or an address alone is none."""
    return not _variable("FACTLEDGER_MODEL")


def model_name() -> str:
    return _variable("FACTLEDGER_MODEL") or _variable("FACTLEDGER_LOCAL_MODEL") or _DEFAULT_LOCAL_NAME


def endpoint(report: Report) -> Endpoint:
    """Fetches and starts the local model if it is the one needed."""
    if is_local():
        name = _variable("FACTLEDGER_LOCAL_MODEL")
        server = running_server(settings.FACTLEDGER_HOME, settings.FACTLEDGER_CACHE, name, report)
        return Endpoint(server.url, server.key, model_name(), is_local=True)
    url, key = _variable("OPENAI_BASE_URL") or _OPENAI, _variable("OPENAI_API_KEY")
    if not _is_web_address(url):
        raise ModelError("OPENAI_BASE_URL is not an address such as http://localhost:11434/v1.")
    if not key and url == _OPENAI:
        raise ModelError("FACTLEDGER_MODEL is set, so set OPENAI_API_KEY, or OPENAI_BASE_URL for another endpoint.")
    if not (key.isascii() and key.isprintable()):
        raise ModelError("OPENAI_API_KEY has a character that no key has, such as a line break or a curly quote.")
    return Endpoint(url, key, model_name(), is_local=False)


def _is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0 and url.isprintable()
    except ValueError:
        return False


def timeout() -> float:
    text = _variable("FACTLEDGER_MODEL_TIMEOUT") or ("900" if is_local() else "120")
    if not text.replace(".", "", 1).isdecimal() or not 0 < float(text) <= 86_400:
        raise ModelError(f"FACTLEDGER_MODEL_TIMEOUT is {text!r}, not a number of seconds up to 86400.")
    return float(text)


def options() -> dict[str, Any]:
    """Fields that the operator adds to every request, or with null removes from it."""
    try:
        fields = json.loads(_variable("FACTLEDGER_MODEL_OPTIONS") or "{}")
    except ValueError:
        fields = None
    if not isinstance(fields, dict):
        raise ModelError('FACTLEDGER_MODEL_OPTIONS is not a JSON object such as {"reasoning_effort": "low"}.')
    return fields
