"""How DRF authenticates, parses and refuses."""

import logging
import re
from collections.abc import Mapping
from typing import IO, Any

from django.contrib.auth.models import User
from django.core.exceptions import SuspiciousOperation
from django.db import InterfaceError, OperationalError
from pydantic_core import from_json
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed, ParseError
from rest_framework.parsers import BaseParser
from rest_framework.request import Request
from rest_framework.response import Response

from kb.errors import Invalid, Refused, TooMany
from kb.models import Token
from kb.tokens import working_token

log = logging.getLogger(__name__)

# Room for the most statements that a document may have. Once parsed, a value of two bytes takes up to 200.
MAX_VALUES = 3_000_000
# Up to the next comma or opening bracket that is in no string. Possessive, so matching takes no memory.
_VALUE = rb'(?:[^",\[{]++|"(?:[^"\\]++|\\.)*+")*+[,\[{]'


class BearerToken(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[User, Token] | None:
        scheme, _, secret = request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
        if scheme.lower() != "bearer":
            return None
        token = working_token(secret.strip())
        if token is None:
            raise AuthenticationFailed("That token is unknown or revoked.")
        return token.user, token

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class JsonParser(BaseParser):
    """Unlike the standard parser, this one refuses deep nesting and half characters with a message."""

    media_type = "application/json"

    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> Any:
        body = stream.read().removeprefix(b"\xef\xbb\xbf")
        if len(body) > MAX_VALUES and re.match(b"(?:%b){%d}+" % (_VALUE, MAX_VALUES + 1), body, re.DOTALL):
            raise ParseError(f"The body has more than the limit of {MAX_VALUES:,} values. Split it.")
        try:
            return from_json(body, allow_inf_nan=False)
        except ValueError as error:
            raise ParseError(f"The body is not JSON: {error}") from None


def answer_refusal(error: Exception, context: dict[str, Any]) -> Response | None:
    # DRF's views module loads this one while it is itself loading.
    from rest_framework.views import exception_handler

    if isinstance(error, OperationalError | InterfaceError) and (cause := _outage_behind(error)):
        log.warning("A request found the database away (%s).", cause)
        detail = "The database did not answer. A change may or may not have been made: check, and try again."
        return Response({"detail": detail}, 503, headers={"Retry-After": "5"})
    if isinstance(error, SuspiciousOperation):
        error = Invalid(str(error))
    if isinstance(error, Refused):
        where = {"where": error.where} if isinstance(error, Invalid) and error.where else {}
        headers = {"Retry-After": str(error.wait)} if isinstance(error, TooMany) else None
        return Response({"detail": str(error), **where}, error.status, headers=headers)
    return exception_handler(error, context)


def _outage_behind(error: Exception) -> str:
    """Empty for a fault of the query itself, such as a deadlock or a value past a limit."""
    state = getattr(error.__cause__, "sqlstate", None)
    return type(error.__cause__ or error).__name__ if not state or state.startswith(("08", "57P")) else ""
