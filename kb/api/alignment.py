"""Signatures, implications and suggestions. Bindings, rules and glosses are written as actions."""

from typing import Literal

from pydantic import BaseModel, Field
from rest_framework.request import Request
from rest_framework.response import Response

from kb.alignment import describe, rules, suggestions
from kb.alignment.job import alignment
from kb.alignment.signatures import Standing, find_signatures
from kb.api.docs import documented, one, page_of
from kb.api.endpoint import BaseEndpoint, Paged
from kb.inputs import Input, parse
from kb.jobs import JobView
from kb.models import Role


class SignatureQuery(Paged):
    standing: Standing = Field("unbound", description="`all` includes statements that came with a property.")


class ProposalAnswer(Input):
    answer: Literal["approve", "decline"]


class Answered(BaseModel):
    action: int | None = Field(description="Null when the answer changed no fact.")


class Offers(BaseModel):
    new_properties: list[describe.NewPropertyView]
    uniqueness: list[describe.UniquenessView]


class Signatures(BaseEndpoint):
    @documented("list_signatures", "alignment", {200: page_of(describe.SignatureView)}, query=SignatureQuery)
    def get(self, request: Request, kb: int) -> Response:
        """Statements in the documents' words, grouped by shape. The action `bind` gives a signature a property."""
        query = self.query(SignatureQuery)
        return self.page(
            query,
            find_signatures(self.base, query.standing),
            lambda found: describe.describe_signatures(self.base, found, any_property=query.standing == "all"),
        )


class Job(BaseEndpoint):
    @documented("get_alignment", "alignment", {200: one(JobView)})
    def get(self, request: Request, kb: int) -> Response:
        return Response(alignment.describe(self.base))


class Retry(BaseEndpoint):
    roles = {"POST": Role.EDITOR}

    @documented("retry_alignment", "alignment", {202: one(JobView)})
    def post(self, request: Request, kb: int) -> Response:
        alignment.retry(self.base)
        return Response(alignment.describe(self.base), 202)


class Rules(BaseEndpoint):
    @documented("list_rules", "alignment", {200: page_of(describe.RuleView)}, query=Paged)
    def get(self, request: Request, kb: int) -> Response:
        """The implications in force. The action `imply` adds one."""
        return self.page(self.query(Paged), rules.implications_of(self.base), describe.describe_rules)


class Glosses(BaseEndpoint):
    @documented("list_glosses", "alignment", {200: page_of(describe.GlossView)}, query=Paged)
    def get(self, request: Request, kb: int, id: int) -> Response:
        """What a rule read in each wording. The action `gloss` corrects one."""
        glosses = rules.glosses_of(rules.implication(self.base, id))
        return self.page(self.query(Paged), glosses, describe.describe_glosses)


class Proposals(BaseEndpoint):
    @documented("list_proposed_rules", "alignment", {200: page_of(describe.ProposalView)}, query=Paged)
    def get(self, request: Request, kb: int) -> Response:
        return self.page(self.query(Paged), rules.open_proposals(self.base), describe.describe_proposals)


class OneProposal(BaseEndpoint):
    roles = {"POST": Role.EDITOR}

    @documented("answer_proposed_rule", "alignment", {200: Answered}, ProposalAnswer)
    def post(self, request: Request, kb: int, id: int) -> Response:
        approve = parse(ProposalAnswer, request.data).answer == "approve"
        action = rules.answer_proposal(self.base, self.actor, id, approve=approve)
        return Response({"action": action and action.id})


class Suggestions(BaseEndpoint):
    roles = {"GET": Role.VIEWER, "POST": Role.ADMIN}

    @documented("list_suggestions", "alignment", {200: Offers})
    def get(self, request: Request, kb: int) -> Response:
        drafts = describe.describe_drafts(suggestions.new_properties(self.base))
        surveys = describe.describe_surveys(self.base, suggestions.uniqueness(self.base))
        return Response({"new_properties": drafts, "uniqueness": surveys})

    @documented("answer_suggestion", "alignment", {200: Answered}, suggestions.Answer)
    def post(self, request: Request, kb: int) -> Response:
        """`revert` takes back an acceptance or a dismissal."""
        action = suggestions.answer_suggestion(self.base, self.actor, parse(suggestions.Answer, request.data))
        return Response({"action": action and action.id})
