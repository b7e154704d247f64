"""Facts that wait for a person's nod."""

from typing import Any, Literal

from pydantic import BaseModel, Field
from rest_framework.request import Request
from rest_framework.response import Response

from kb import pending
from kb.api.docs import Refusal, documented, page_of
from kb.api.endpoint import BaseEndpoint, Paged
from kb.inputs import parse
from kb.ledger.actions import requests
from kb.ledger.drafts import StatementDraft
from kb.ledger.queries import spell_instant
from kb.models import Pending, Role, Scope
from kb.throttle import turn_to_ask


class PendingView(BaseModel):
    id: int
    sentence: str
    statement: StatementDraft
    user: str
    via: str
    created_at: str


class PendingAnswer(requests.Request):
    answer: Literal["nod", "decline"]


class Nodded(BaseModel):
    action: int | None = Field(description="The `assert` that a nod makes. Once it is reverted, the fact waits again.")


def _describe(found: list[Pending]) -> list[dict[str, Any]]:
    return [
        {field: getattr(one, field) for field in ("id", "sentence", "statement", "via")}
        | {"user": one.user.username, "created_at": spell_instant(one.created_at)}
        for one in found
    ]


class PendingFacts(BaseEndpoint):
    roles = {"GET": Role.VIEWER, "POST": Role.EDITOR}
    scopes = {"POST": Scope.AGENT}

    @documented("list_pending", "review", {200: page_of(PendingView)}, query=Paged)
    def get(self, request: Request, kb: int) -> Response:
        return self.page(self.query(Paged), pending.waiting(self.base).select_related("user"), _describe)

    @documented("remember", "review", {201: page_of(PendingView), 429: Refusal}, pending.Memory)
    def post(self, request: Request, kb: int) -> Response:
        """The model reads the text, and each fact in it waits for a person."""
        with turn_to_ask(self.user):
            kept = pending.remember(self.base, self.actor, parse(pending.Memory, request.data), "api")
        return Response({"results": _describe(kept), "next": None}, 201)


class OnePending(BaseEndpoint):
    roles = {"POST": Role.EDITOR}

    @documented("answer_pending", "review", {200: Nodded}, PendingAnswer)
    def post(self, request: Request, kb: int, id: int) -> Response:
        given = parse(PendingAnswer, request.data)
        if given.answer == "nod":
            return Response({"action": pending.nod(self.base, self.actor, id, given.why or "").id})
        pending.decline(self.base, self.actor, id, given.why or "")
        return Response({"action": None})
