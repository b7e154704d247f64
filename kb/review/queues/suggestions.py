"""What the ontology seems to lack. A survey finds it, in the background and whenever the queue is opened."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import timedelta

from django.db.models import Exists, OuterRef, QuerySet
from django.db.models.functions import Now
from django.utils.translation import gettext_lazy as _

from kb.alignment import suggestions
from kb.alignment.describe import UniquenessView, describe_surveys
from kb.alignment.phrases import Draft
from kb.inputs import parse
from kb.jobs import Job, Step
from kb.ledger.write import Actor
from kb.llm.client import Model
from kb.models import Base, JobState, Offer, Role
from kb.ontology.store import ontology_of
from kb.review.cards import Answer, Card, Choice, Exhibit
from kb.review.queue import Queue
from kb.review.queues.alignment import exhibits_of, reach

_BETWEEN_SURVEYS = timedelta(minutes=1)
_DISMISS = Choice("dismiss", _("No"), "n", _("It will not be suggested again."), role=Role.ADMIN)
_QUESTIONS = {
    "functional": _("Does “%(property)s” have one value at a time?"),
    "inverse_functional": _("Does “%(property)s” have one subject at a time?"),
}


class Suggestions(Queue[Offer]):
    name, tab = "suggestions", "alignment"
    title = _("Suggestions")
    purpose = _("Properties that the ontology seems to lack, or that seem to have one value at a time, come here.")
    searched = ("property",)
    kind_field = "kind"
    kinds = {
        "new_property": _("New property"),
        "functional": _("One value at a time"),
        "inverse_functional": _("One subject at a time"),
    }

    def refresh(self, base: Base) -> bool:
        if JobState.objects.filter(base=base, kind=Surveying.kind, checked=base.head).exists():
            return False
        survey(base)
        JobState.objects.update_or_create(base=base, kind=Surveying.kind, defaults={"checked": base.head})
        return True

    def waiting(self, base: Base) -> QuerySet[Offer]:
        answered = suggestions.answers_of(base).filter(kind=OuterRef("kind"), property=OuterRef("property"))
        return base.offers.filter(~Exists(answered), weight__isnull=False)

    def ranked(self, rows: QuerySet[Offer]) -> QuerySet[Offer]:
        return rows.order_by("-weight", "id")

    def cards(self, base: Base, rows: Sequence[Offer]) -> list[Card]:
        cards: dict[tuple[str, str], Card] = {}
        if any(row.kind == "new_property" for row in rows):
            cards = {("new_property", each.declared.key): _drafted(each) for each in suggestions.new_properties(base)}
        if any(row.kind != "new_property" for row in rows):
            surveys = suggestions.uniqueness(base, rows[0].property if len(rows) == 1 else None)
            cards |= {
                (view["kind"], view["property"]): _surveyed(base, view) for view in describe_surveys(base, surveys)
            }
        gone = Card("", _("This is no longer suggested."), [], [])
        return [replace(cards.get((row.kind, row.property), gone), key=str(row.id)) for row in rows]

    def answer(self, base: Base, actor: Actor, row: Offer, answer: Answer) -> None:
        given = {"kind": row.kind, "property": row.property, "answer": answer.choice.name}
        suggestions.answer_suggestion(base, actor, parse(suggestions.Answer, given), answer.why)

    def reopen(self, base: Base, key: str) -> None:
        offer = base.offers.get(id=key)
        base.suggestion_answers.filter(kind=offer.kind, property=offer.property).delete()
        base.offers.filter(id=key, weight=None).update(weight=0)


def survey(base: Base) -> None:
    weights = {("new_property", draft.declared.key): draft.statements for draft in suggestions.new_properties(base)}
    weights |= {(found.axiom, found.property): found.closing for found in suggestions.uniqueness(base)}
    offers = Offer.objects.bulk_create(
        [Offer(base=base, kind=kind, property=key, weight=weight) for (kind, key), weight in sorted(weights.items())],
        update_conflicts=True,
        unique_fields=["base", "kind", "property"],
        update_fields=["weight"],
    )
    base.offers.exclude(id__in=[offer.id for offer in offers]).exclude(weight=None).update(weight=None)


class Surveying(Job):
    """It only keeps a count fresh, so nothing waits for it."""

    kind = "surveying"
    title = _("Looking for what the ontology lacks")
    spends_tokens = False

    def has_work(self, base: Base) -> bool:
        return False

    def steps(self, base: Base, model: Model) -> Iterator[Step]:
        survey(base)
        self._states().filter(base=base).update(due_at=Now() + _BETWEEN_SURVEYS)
        return iter(())


surveying = Surveying()


def _drafted(draft: Draft) -> Card:
    meaning = _("It joins the ontology, and its statements become facts.")
    return Card(
        "",
        _("Should “%(phrase)s” be a property?") % {"phrase": draft.declared.title},
        exhibits_of(draft.examples),
        [Choice("accept", _("Yes, add it"), "y", meaning, role=Role.ADMIN), _DISMISS],
        reach(draft.statements),
    )


def _surveyed(base: Base, view: UniquenessView) -> Card:
    declared = ontology_of(base).properties[view["property"]]
    declaration = {"kind": "declare", "properties": [declared.model_dump() | {view["kind"]: True}]}
    meaning = _("A later one then ends the earlier one.")
    exhibits = [
        exhibit
        for turn in view["examples"][:1]
        for exhibit in (Exhibit(turn["old"], _("This would end")), Exhibit(turn["new"], _("When this starts")))
    ]
    lead = _("Of %(timelines)d cases looked at, %(closing)d would gain an end, and %(clashing)d would be in conflict.")
    return Card(
        "",
        _QUESTIONS[view["kind"]] % {"property": declared.shown_title},
        exhibits,
        [Choice("accept", _("Yes"), "y", meaning, declaration, role=Role.ADMIN, costly=True), _DISMISS],
        lead % view,
    )
