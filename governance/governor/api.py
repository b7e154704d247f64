"""The Agent queue over REST."""

from typing import Any, Literal

from pydantic import BaseModel, Field
from rest_framework.request import Request
from rest_framework.response import Response

from governance.governor import decisions
from governance.models import Topic
from kb.api.docs import documented, page_of
from kb.api.endpoint import BaseEndpoint, Paged
from kb.errors import Invalid
from kb.inputs import DateText, Input, Key, Prose, parse
from kb.ledger.actions import requests
from kb.ledger.describe import EvidenceView
from kb.ledger.queries import spell_instant
from kb.models import Action, Role


class Listing(Paged):
    status: decisions.Status | None = None
    queue: Literal["duplicates", "facts", "conflicts"] | None = None


class DecidedSide(BaseModel):
    claim: dict[str, str | int]
    evidence: list[EvidenceView]


class PrecedentView(BaseModel):
    action: int
    summary: str
    why: str


class DecisionView(BaseModel):
    id: int
    at: str
    queue: Topic
    status: decisions.Status
    summary: str
    sides: list[DecidedSide] = Field(description="The item as it then looked.")
    action: str | None = Field(description="The kind of action. Null when the model could not tell.")
    date: str | None
    quote: str | None
    confidence: float
    reason: str
    obstacle: str | None = Field(description="Why the governor did not apply it.")
    precedents: list[PrecedentView]
    model: str
    prompt_tokens: int | None
    completion_tokens: int | None
    action_id: int | None = Field(description="The entry of the log that the governor, or whoever answered, made.")
    answered_by: str | None


class Arguments(Input):
    valid_from: DateText | None = None
    valid_to: DateText | None = None
    quote: Prose | None = None


class Override(Arguments):
    kind: Key


class DecisionAnswer(requests.Request, Arguments):
    answer: Literal["accept", "override", "revert"]
    action: Key | Override | None = Field(None, description="For `override`: one of that queue's kinds of action.")


def _describe(found: list[Any]) -> list[dict[str, Any]]:
    shown = Action.objects.only("summary", "why").in_bulk({action for one in found for action in one.precedents})
    as_stored = ("id", "queue", "status", "summary", "sides", "confidence", "reason", "model", "action_id")
    return [
        {field: getattr(one, field) for field in (*as_stored, "prompt_tokens", "completion_tokens")}
        | {field: getattr(one, field) or None for field in ("date", "quote", "obstacle")}
        | {
            "at": spell_instant(one.at),
            "action": one.kind or None,
            "precedents": [
                {"action": key, "summary": shown[key].summary, "why": shown[key].why} for key in one.precedents
            ],
            "answered_by": one.answered_by.username if one.answered_by else None,
        }
        for one in found
    ]


class Decisions(BaseEndpoint):
    @documented("list_decisions", "review", {200: page_of(DecisionView)}, query=Listing)
    def get(self, request: Request, kb: int) -> Response:
        """Every decision of the governor, newest first."""
        query, rows = self.query(Listing), decisions.decisions_of(self.base).select_related("answered_by")
        if query.status:
            rows = rows.filter(decisions.WITH_STATUS[query.status])
        return self.page(query, rows.filter(queue=query.queue) if query.queue else rows, _describe, "-id")


class OneDecision(BaseEndpoint):
    roles = {"POST": Role.EDITOR}

    @documented("answer_decision", "review", {200: DecisionView}, DecisionAnswer)
    def post(self, request: Request, kb: int, id: int) -> Response:
        """A decision is accepted or overridden once. Whatever was applied can still be reverted."""
        given = parse(DecisionAnswer, request.data)
        values = given.model_dump(include=set(Arguments.model_fields), exclude_none=True)
        if given.answer != "override":
            if given.action or values:
                raise Invalid("goes only with override", "action" if given.action else min(values))
            (decisions.accept if given.answer == "accept" else decisions.revert)(self.base, self.actor, id, given.why)
        elif isinstance(given.action, Override):
            values |= given.action.model_dump(exclude={"kind"}, exclude_none=True)
            decisions.override(self.base, self.actor, id, given.action.kind, values, given.why)
        else:
            decisions.override(self.base, self.actor, id, given.action or "", values, given.why)
        return Response(_describe([decisions.decisions_of(self.base).get(id=id)])[0])


ROUTES = {
    "decisions": ("kbs/<int:kb>/review/agent", Decisions),
    "decision": ("kbs/<int:kb>/review/agent/<int:id>", OneDecision),
}
