"""API tokens. Only a digest is stored, so a copy of the database opens nothing."""

import secrets
from hashlib import sha256

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.db.models.functions import Coalesce, Now

from kb.errors import NotFound
from kb.models import Scope, Token
from kb.models.spelled import spelled_once

_PREFIX = "fl_"


def _digest(secret: str) -> str:
    # The secret is 256 random bits, so a slow hash would add nothing.
    return sha256(secret.encode()).hexdigest()


def issue_token(user: User, name: str = "", scope: Scope = Scope.FULL) -> tuple[Token, str]:
    """The secret is returned this once."""
    secret = _PREFIX + secrets.token_urlsafe(32)
    return Token.objects.create(user=user, name=name, scope=scope, digest=_digest(secret), hint=secret[:8]), secret


def revoke_token(user: User, token_id: int) -> None:
    if not Token.objects.filter(user=user, id=token_id).update(revoked_at=Coalesce("revoked_at", Now())):
        raise NotFound(f"You have no token {token_id}.")


def working_token(secret: str) -> Token | None:
    return next(iter(_working(_digest(secret))), None)


@spelled_once
def _working(digest: str) -> QuerySet[Token]:
    return Token.objects.filter(digest=digest, revoked_at=None, user__is_active=True).select_related("user")
