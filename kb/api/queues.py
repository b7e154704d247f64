"""The Review page's queues, for programs."""

from typing import Any

from pydantic import BaseModel, Field
from rest_framework.request import Request
from rest_framework.response import Response

from kb.api.docs import documented, page_of
from kb.api.endpoint import BaseEndpoint, Paged
from kb.inputs import Id, Input, Prose, parse
from kb.ledger.describe import FactView
from kb.models import Role
from kb.ontology.store import ontology_of
from kb.review.answers import MOST_AT_ONCE, Seen, answer_item, answer_items
from kb.review.cards import Card
from kb.review.queue import Filter
from kb.review.registry import cards_of, counts, queue_named, queues
from kb.review.sentences import sentence_of


class QueueView(BaseModel):
    name: str
    tab: str
    waiting: int | None = Field(description="Null for a list of what is already done.")


class ChoiceView(BaseModel):
    name: str
    label: str
    fields: list[str]


class ProposedView(BaseModel):
    summary: str
    held: str
    choice: str


class CardView(BaseModel):
    id: int
    stamp: str = Field(description="Send it with an answer, to be refused if the item has changed.")
    question: str
    claims: list[str]
    facts: list[FactView]
    proposal: ProposedView | None
    choices: list[ChoiceView]


class Listing(Paged, Filter):
    pass


class Decision(Input):
    choice: Prose
    why: Prose = ""


class OneDecision(Decision):
    stamp: Prose = ""
    values: dict[str, str | list[str]] = Field({}, description="The choice's fields.")


class Item(Input):
    id: Id
    stamp: Prose = ""


class BulkDecision(Decision):
    items: list[Item] = Field(min_length=1, max_length=MOST_AT_ONCE)


class Decided(BaseModel):
    action: int


class DecidedInBulk(BaseModel):
    action: int | None = Field(description="Revert it to revert them all. Null when nothing was decided.")
    answered: list[int]
    left: dict[int, str] = Field(description="Why each of the others was left alone.")


class Queues(BaseEndpoint):
    @documented("list_queues", "review", {200: page_of(QueueView)})
    def get(self, request: Request, kb: int) -> Response:
        waiting = counts(self.base)
        found = [{"name": name, "tab": queue.tab, "waiting": waiting.get(name)} for name, queue in queues().items()]
        return Response({"results": found, "next": None})


class Items(BaseEndpoint):
    roles = {"GET": Role.VIEWER, "POST": Role.EDITOR}

    @documented("list_queue_items", "review", {200: page_of(CardView)}, query=Listing)
    def get(self, request: Request, kb: int, name: str) -> Response:
        """Oldest first."""
        queue, query = queue_named(name), self.query(Listing)
        queue.refresh(self.base)
        rows = queue.narrowed(queue.waiting(self.base), query)
        return self.page(query, rows, lambda found: [*map(self._describe, cards_of(self.base, queue, found))], "pk")

    @documented("decide_in_bulk", "review", {200: DecidedInBulk}, BulkDecision)
    def post(self, request: Request, kb: int, name: str) -> Response:
        queue, body = queue_named(name), parse(BulkDecision, request.data)
        items = [Seen(str(item.id), item.stamp) for item in body.items]
        action, answered, left = answer_items(self.base, self.actor, queue, items, body.choice, body.why)
        return Response({"action": action and action.id, "answered": [*map(int, answered)], "left": left})

    def _describe(self, card: Card) -> dict[str, Any]:
        proposal, ontology = card.proposal, ontology_of(self.base)
        return {
            "id": int(card.key),
            "stamp": card.stamp,
            "question": card.question,
            "claims": [str(sentence_of(exhibit.claim, ontology)) for exhibit in card.exhibits],
            "facts": card.facts,
            "proposal": proposal and {name: getattr(proposal, name) for name in ProposedView.model_fields},
            "choices": [
                {"name": choice.name, "label": choice.label, "fields": [field.name for field in choice.fields]}
                for choice in card.choices
            ],
        }


class OneItem(BaseEndpoint):
    roles = {"POST": Role.EDITOR}

    @documented("decide", "review", {200: Decided}, OneDecision)
    def post(self, request: Request, kb: int, name: str, id: int) -> Response:
        """409 when it no longer waits, or has changed."""
        queue, body = queue_named(name), parse(OneDecision, request.data)
        seen = Seen(str(id), body.stamp)
        return Response(
            {"action": answer_item(self.base, self.actor, queue, seen, body.choice, body.values, body.why).id}
        )
