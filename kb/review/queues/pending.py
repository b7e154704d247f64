"""What was remembered in chat or by an agent, and waits for a nod."""

from collections.abc import Sequence

from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from kb import pending
from kb.ledger.drafts import StatementDraft
from kb.ledger.write import Actor
from kb.models import Base, Pending
from kb.ontology.schema import Ontology
from kb.ontology.starter_words import label_words
from kb.ontology.store import ontology_of
from kb.review.cards import Answer, Card, Choice, Exhibit, Quote, Sentence
from kb.review.queue import Queue

_LEADS = {
    "chat": _("%(user)s said this in chat. No document backs it."),
    "mcp": _("An AI agent sent this with a token of %(user)s. No document backs it."),
    "api": _("A program sent this with a token of %(user)s. No document backs it."),
}


class PendingFacts(Queue[Pending]):
    name = tab = "pending"
    title = _("Pending facts")
    purpose = _("What somebody asks chat or an AI agent to remember waits here. It is in no answer until you add it.")
    searched = ("sentence",)
    property_field = "statement__property"

    def waiting(self, base: Base) -> QuerySet[Pending]:
        return pending.waiting(base).select_related("user")

    def cards(self, base: Base, rows: Sequence[Pending]) -> list[Card]:
        return [_card(row, ontology_of(base)) for row in rows]

    def answer(self, base: Base, actor: Actor, row: Pending, answer: Answer) -> None:
        (pending.nod if answer.choice.action else pending.decline)(base, actor, row.id, answer.why)

    def reopen(self, base: Base, key: str) -> None:
        base.pending.filter(id=int(key)).update(declined_by=None, why="")


def _card(row: Pending, ontology: Ontology) -> Card:
    draft = StatementDraft.model_validate(row.statement)
    verb, target = pending.wording(draft, ontology)
    claim = Sentence(draft.subject.name, label_words(verb), target, draft.valid_from or "", draft.valid_to or "")
    return Card(
        str(row.id),
        _("Should this be added?"),
        [Exhibit(claim, quotes=[Quote(draft.quote)])],
        [
            Choice("nod", _("Add it"), "y", _("You vouch for it."), {"kind": "assert", "statement": row.statement}),
            Choice("decline", _("Leave it out"), "n"),
        ],
        _LEADS[row.via] % {"user": row.user.username},
    )
