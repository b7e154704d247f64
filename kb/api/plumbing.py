"""How DRF authenticates, parses and refuses."""

from collections.abc import Mapping
from typing import IO, Any

from django.contrib.auth.models import User
from django.core.exceptions import SuspiciousOperation
from pydantic_core import from_json
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed, ParseError
from rest_framework.parsers import BaseParser
from rest_framework.request import Request
from rest_framework.response import Response

from kb.errors import Invalid, Refused
from kb.models import Token
from kb.tokens import working_token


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
        try:
            return from_json(stream.read().removeprefix(b"\xef\xbb\xbf"), allow_inf_nan=False)
        except ValueError as error:
            raise ParseError(f"The body is not JSON: {error}") from None


def answer_refusal(error: Exception, context: dict[str, Any]) -> Response | None:
    # DRF's views module loads this one while it is itself loading.
    from rest_framework.views import exception_handler

    if isinstance(error, SuspiciousOperation):
        error = Invalid(str(error))
    if isinstance(error, Refused):
        where = {"where": error.where} if isinstance(error, Invalid) and error.where else {}
        return Response({"detail": str(error), **where}, error.status)
    return exception_handler(error, context)
