"""Facts whose evidence is weak, or has gone from its document."""

from collections.abc import Sequence
from datetime import date

from django.db.models import F, QuerySet
from django.utils.translation import gettext_lazy as _

from kb.ledger.actions import act
from kb.ledger.actions.targets import evidence_of
from kb.ledger.describe import FactView, describe_facts
from kb.ledger.timeline.claims import DOUBTFUL_BELOW
from kb.ledger.write import Actor
from kb.models import Base, Evidence, Fact
from kb.review.cards import Answer, Card, Choice, Exhibit, Field
from kb.review.queue import Queue
from kb.review.weights import days_held, facts_resting


class FactQueue(Queue[Fact]):
    searched = ("subject__name", "object__name", "value")
    property_field = "property"

    def stated(self, base: Base) -> QuerySet[Fact]:
        return Fact.objects.current().filter(base=base, derived=False)

    def weighed(self, base: Base, rows: QuerySet[Fact]) -> QuerySet[Fact]:
        return rows.alias(resting=facts_resting(base))

    def ranked(self, rows: QuerySet[Fact]) -> QuerySet[Fact]:
        """A disputed fact comes first: settling it changes its rival's answers as well."""
        return rows.order_by("-disputed", (days_held("") * (F("resting") + 1)).desc(), "id")

    def cards(self, base: Base, rows: Sequence[Fact]) -> list[Card]:
        return [fact_card(view) for view in describe_facts(rows, base.head)]


class Doubtful(FactQueue):
    name = tab = "doubtful"
    title = _("Doubtful")
    purpose = _("A fact that was read with little confidence waits here, and replaces nothing until it is confirmed.")

    def waiting(self, base: Base) -> QuerySet[Fact]:
        return self.stated(base).filter(confidence__lt=DOUBTFUL_BELOW, stale=False)


class Stale(FactQueue):
    name, tab = "stale", "doubtful"
    title = _("Stale")
    purpose = _("When a new version of a document drops the words that a fact rests on, the fact waits here.")

    def waiting(self, base: Base) -> QuerySet[Fact]:
        return self.stated(base).filter(stale=True)

    def answer(self, base: Base, actor: Actor, row: Fact, answer: Answer) -> None:
        if answer.choice.name != "end":
            act(base, actor, answer.action)
            return
        # A correction leaves it stale, and whoever gives it an end vouches for it until then.
        statements = list(evidence_of(row).values_list("id", flat=True))
        act(base, actor, answer.action)
        ended = Evidence.objects.current().filter(statement__in=statements, fact__in=self.waiting(base))
        if fact := ended.values_list("fact", flat=True).first():
            act(base, actor, {"kind": "confirm", "fact": fact, "why": answer.why})


def fact_card(fact: FactView) -> Card:
    confirming, rejecting = ({"kind": kind, "fact": fact["id"]} for kind in ("confirm", "reject"))
    reject = Choice("reject", _("No, it is wrong"), "n", _("It was never true."), rejecting)
    if not fact["stale"]:
        lead = _("It was read with %(percent)d%% confidence. It replaces no other fact until it is confirmed.")
        return Card(
            str(fact["id"]),
            _("Does the evidence say this?"),
            [Exhibit(fact)],
            [Choice("confirm", _("Yes, confirm it"), "y", _("It then counts as certain."), confirming), reject],
            lead % {"percent": round(fact["confidence"] * 100)},
        )
    choices = [Choice("confirm", _("Yes, it still holds"), "y", _("It stays as it is."), confirming), reject]
    # A timeless fact has no end to set.
    if fact["holds_from"] != date.min.isoformat():
        ending = {"kind": "correct", "fact": fact["id"]}
        end = Field("valid_to", _("It ended"))
        choices.append(Choice("end", _("It has ended"), "e", _("It was true for a while."), ending, [end]))
    lead = _("The document's latest version no longer has these words. The fact holds until somebody decides.")
    return Card(str(fact["id"]), _("Is this still true?"), [Exhibit(fact)], choices, lead)
