"""Bases, their members, and the caller's tokens."""

from typing import Any, Literal

from pydantic import BaseModel, Field
from rest_framework.request import Request
from rest_framework.response import Response

from kb.access import bases_of, set_member
from kb.api.docs import documented, page_of
from kb.api.endpoint import BaseEndpoint, Endpoint, Paged
from kb.inputs import MAX_ID, Input, Name, parse
from kb.jobs import is_idle
from kb.ledger.bases import NewBase, create_base
from kb.ledger.queries import moment, spell_instant
from kb.models import Base, Role, Scope
from kb.switches import save_settings
from kb.tokens import revoke_token


class BaseSettings(Input):
    name: Name
    governor: bool
    errata: bool
    date_order: Literal["dmy", "mdy", ""] = Field(description="How 03/04/2024 is read. Empty: it is not guessed.")
    daily_token_budget: int | None = Field(ge=0, le=MAX_ID)


class BaseView(BaseSettings):
    id: int


class Status(BaseModel):
    now: str = Field(description="The moment of the last write, and a valid `as_of`.")
    idle: bool = Field(description="No work is queued or running.")


class Membership(Input):
    username: Name
    role: Literal["viewer", "editor", "admin"] | None = Field(description="Null removes the member.")


class TokenView(BaseModel):
    id: int
    name: str
    hint: str
    scope: Literal["read", "agent", "full"]
    created_at: str


def _describe(base: Base) -> dict[str, Any]:
    return {"id": base.id} | {field: getattr(base, field) for field in BaseSettings.model_fields}


class Bases(Endpoint):
    @documented("list_bases", "bases", {200: page_of(BaseView)}, query=Paged)
    def get(self, request: Request) -> Response:
        return self.page(self.query(Paged), bases_of(self.user), lambda bases: [_describe(base) for base in bases])

    @documented("create_base", "bases", {201: BaseView}, NewBase)
    def post(self, request: Request) -> Response:
        """The caller becomes its admin. `pack` names a starter ontology, or is null for none."""
        return Response(_describe(create_base(self.user, **parse(NewBase, request.data).model_dump())), 201)


class OneBase(BaseEndpoint):
    roles = {"GET": Role.VIEWER, "PATCH": Role.ADMIN}

    @documented("get_base", "bases", {200: BaseView})
    def get(self, request: Request, kb: int) -> Response:
        return Response(_describe(self.base))

    @documented("change_base", "bases", {200: BaseView}, BaseSettings)
    def patch(self, request: Request, kb: int) -> Response:
        """Send only the settings to change."""
        saved = {field: getattr(self.base, field) for field in BaseSettings.model_fields}
        sent: Any = request.data
        changed = parse(BaseSettings, saved | sent if isinstance(sent, dict) else sent).model_dump(include=set(sent))
        save_settings(self.base, **changed)
        return Response(_describe(self.base))


class BaseStatus(BaseEndpoint):
    @documented("get_status", "bases", {200: Status})
    def get(self, request: Request, kb: int) -> Response:
        # In this order: once idle, the moment must include the last reading.
        idle = is_idle(self.base)
        return Response({"now": spell_instant(moment(self.base)), "idle": idle})


class Members(BaseEndpoint):
    roles = {"GET": Role.ADMIN, "POST": Role.ADMIN}

    @documented("list_members", "bases", {200: page_of(Membership)}, query=Paged)
    def get(self, request: Request, kb: int) -> Response:
        return self.page(
            self.query(Paged),
            self.base.members.select_related("user"),
            lambda members: [{"username": one.user.username, "role": Role(one.role).name.lower()} for one in members],
        )

    @documented("set_member", "bases", {200: Membership}, Membership)
    def post(self, request: Request, kb: int) -> Response:
        wanted = parse(Membership, request.data)
        set_member(self.base, wanted.username, Role[wanted.role.upper()] if wanted.role else None)
        return Response(wanted.model_dump())


class Tokens(Endpoint):
    @documented("list_tokens", "tokens", {200: page_of(TokenView)}, query=Paged)
    def get(self, request: Request) -> Response:
        """The caller's tokens that still work. A token cannot make another."""
        return self.page(
            self.query(Paged),
            self.user.tokens.filter(revoked_at=None).values(*TokenView.model_fields),
            lambda tokens: [token | {"scope": Scope(token["scope"]).name.lower()} for token in tokens],
        )


class OneToken(Endpoint):
    @documented("revoke_token", "tokens", {204: None})
    def delete(self, request: Request, id: int) -> Response:
        revoke_token(self.user, id)
        return Response(status=204)
