"""The errata queue and the account, over REST."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field
from rest_framework.request import Request
from rest_framework.response import Response

from errata import applying, causes
from errata.account import accounts_of
from errata.models import Verdict
from errata.verdicts import find_verdicts
from kb.api.docs import documented, page_of
from kb.api.endpoint import BaseEndpoint, Paged
from kb.inputs import Id, Input, Prose, parse
from kb.ledger.describe import Named
from kb.models import Role

Status = Literal["kept", "applied", "held", "refused", "accepted", "rejected", "reverted"]


class VerdictQuery(Paged):
    status: Status | None = Field(None, description="When absent, all but `kept`.")
    document: Id | None = None


class VerdictAnswer(Input):
    answer: Literal["apply", "reject", "revert"]
    why: Prose | None = None


class VerdictView(BaseModel):
    id: int
    at: datetime
    document: Named
    kind: Literal["keep", "retract", "revise", "add"]
    status: Status = Field(description="`applied` is by the agent, and `accepted` by a person.")
    fact: int | None = Field(description="The fact's id when it was reviewed. Null for an addition.")
    flags: list[str]
    old: str
    new: str
    quote: str
    start: int | None
    end: int | None
    reason: str = Field(description="The model's.")
    causes: list[str] = Field(description="Why it was held or refused.")
    explanation: str
    model: str
    action: int | None


class AccountView(BaseModel):
    """Token counts leave out the `unreported` requests, and are null when no request reported any."""

    model_config = ConfigDict(from_attributes=True)

    document_id: int
    due: bool
    error: str
    flagged: int
    sampled: int
    malformed: int
    requests: int
    unreported: int
    prompt_tokens: int | None
    completion_tokens: int | None


def _described(verdicts: Sequence[Verdict]) -> list[dict[str, object]]:
    return [
        VerdictView.model_validate(
            vars(verdict)
            | {
                "document": {"id": verdict.document_id, "name": verdict.version.name},
                "fact": verdict.fact_id,
                "start": verdict.quote_start,
                "end": verdict.quote_end,
                "explanation": causes.explain(verdict.causes),
                "action": verdict.action_id,
            }
        ).model_dump(mode="json")
        for verdict in verdicts
    ]


class Verdicts(BaseEndpoint):
    @documented("list_errata", "review", {200: page_of(VerdictView)}, query=VerdictQuery)
    def get(self, request: Request, kb: int) -> Response:
        """The errata agent's verdicts, newest first. Those with the status `held` wait for a person."""
        query = self.query(VerdictQuery)
        return self.page(query, find_verdicts(self.base, query.status, query.document), _described, "-id")


class OneVerdict(BaseEndpoint):
    roles = {"POST": Role.EDITOR}

    @documented("answer_errata", "review", {200: VerdictView}, VerdictAnswer)
    def post(self, request: Request, kb: int, id: int) -> Response:
        """What is held takes `apply` or `reject`, once. Whatever was applied takes `revert`."""
        given = parse(VerdictAnswer, request.data)
        applying.answer(self.base, self.actor, id, given.answer, given.why)
        return Response(_described([find_verdicts(self.base).get(id=id)])[0])


class Accounts(BaseEndpoint):
    @documented("list_errata_accounts", "review", {200: page_of(AccountView)}, query=Paged)
    def get(self, request: Request, kb: int) -> Response:
        """For each document, what the errata agent has reviewed and spent."""
        return self.page(
            self.query(Paged),
            accounts_of(self.base),
            lambda found: [AccountView.model_validate(each).model_dump() for each in found],
        )


ROUTES = {
    "errata": ("kbs/<int:kb>/review/errata", Verdicts),
    "one-erratum": ("kbs/<int:kb>/review/errata/<int:id>", OneVerdict),
    "errata-accounts": ("kbs/<int:kb>/errata", Accounts),
}
