"""A card's timeline as it is, and as each choice would leave it, all on one axis."""

from collections.abc import Sequence
from typing import NamedTuple

from django.db.models import DateField, F, Func, IntegerField, Q, Value
from django.db.models.functions import Cast
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from kb.admin.remarks import remark
from kb.admin.review.showing import ShownChoice
from kb.admin.timelines import Picture, axis_for, draw
from kb.admin.visits import BaseVisit
from kb.errors import Refused
from kb.ledger.actions import Preview, preview, preview_declaration
from kb.ledger.describe import FactView, describe_facts
from kb.ledger.timeline.claims import rival_slots
from kb.models import Base, Fact
from kb.ontology.store import ontology_of
from kb.review.answers import answer_to
from kb.review.cards import Card

_NEIGHBOURS = 3
_CHANGES_DRAWN = 3


class Outcome(NamedTuple):
    picture: Picture | None = None
    notes: Sequence[str] = ()
    on_request: bool = False


class Outcomes(NamedTuple):
    now: Picture | None
    # One for each choice.
    after: list[Outcome]
    has_one_lane: bool


def rehearse(visit: BaseVisit, card: Card, shown: ShownChoice, *, costly_too: bool) -> Preview | Outcome:
    """The ledger's preview of a choice, or what to show for want of one."""
    choice = shown.choice
    if not (choice.action and shown.is_allowed):
        return Outcome()
    if any(each.field.required and not each.value for each in shown.inputs):
        return Outcome(notes=[_("Fill it in to see the result, then press Enter.")])
    if choice.costly and not costly_too:
        return Outcome(on_request=True)
    try:
        body = answer_to(card, choice.name, shown.values).action
        if body["kind"] == "declare":
            changes = preview_declaration(visit.base, visit.actor, {"properties": body["properties"]})
        else:
            changes = preview(visit.base, visit.actor, body)
    except Refused as refusal:
        return Outcome(notes=[remark(getattr(refusal, "message", refusal))])
    totals = changes["totals"]
    if (totals["added"], totals["removed"]) != (len(changes["added"]), len(changes["removed"])):
        # A picture of some of them could show a fact as staying that goes.
        return Outcome(notes=[_("Facts would change: %(removed)s removed, %(added)s added.") % totals])
    return changes


def outcomes_of(base: Base, card: Card, rehearsed: Sequence[Preview | Outcome]) -> Outcomes:
    previews = [each for each in rehearsed if not isinstance(each, Outcome)]
    known = [*card.facts, *_neighbours(base, card.facts)]
    drawn = [*known, *(fact for each in previews for fact in _foremost(each["removed"]))]
    now = list({fact["id"]: fact for fact in drawn}.values())
    states = [now, *(_after(now, each) for each in previews)]
    everything = [fact for state in states for fact in state]
    axis, around = axis_for(everything), _shared_entity(known or everything)
    numbers = {_says(fact): str(number) for number, fact in enumerate(card.facts, 1) if len(card.facts) > 1}
    others = {fact["id"] for fact in now} - {fact["id"] for fact in card.facts}

    def number(fact: FactView) -> str:
        return "" if fact["id"] in others else numbers.get(_says(fact), "")

    pictures = [draw(ontology_of(base), state, around=around, axis=axis, letter=number) for state in states]
    following = zip(pictures[1:], states[1:], strict=True)
    after = [each if isinstance(each, Outcome) else _outcome(each, now, *next(following)) for each in rehearsed]
    titles = {lane.title for picture in pictures for lane in picture.lanes}
    return Outcomes(pictures[0] if everything else None, after, len(titles) <= 1)


def _foremost(changed: Sequence[FactView]) -> list[FactView]:
    """Derived facts repeat what the stated ones show, so they are only counted."""
    return [fact for fact in changed if not fact["derived"]][:_CHANGES_DRAWN]


def _after(now: Sequence[FactView], changes: Preview) -> list[FactView]:
    """The successor of a fact that is drawn is always drawn: otherwise it would look rejected."""
    gone, said = {fact["id"] for fact in changes["removed"]}, {_says(fact) for fact in now}
    successors = [fact for fact in changes["added"] if _says(fact) in said][: len(now) + _CHANGES_DRAWN]
    new = _foremost([fact for fact in changes["added"] if _says(fact) not in said])
    return [*(fact for fact in now if fact["id"] not in gone), *successors, *new]


def _outcome(changes: Preview, now: Sequence[FactView], picture: Picture, after: Sequence[FactView]) -> Outcome:
    notes = []
    unseen = max(
        len({fact["id"] for fact in changed} - {fact["id"] for fact in drawn})
        for changed, drawn in ((changes["removed"], now), (changes["added"], after))
    )
    if unseen:
        notes.append(
            ngettext("%(count)d more fact changes.", "%(count)d more facts change.", unseen) % {"count": unseen}
        )
    if changes["totals"]["violations_added"] > changes["totals"]["violations_removed"]:
        notes.append(_("What follows from it would contradict a stated fact."))
    if not (changes["added"] or changes["removed"]):
        return Outcome(notes=[_("No fact changes."), *notes])
    if not picture.lanes:
        return Outcome(notes=[_("The base would no longer say this."), *notes] if now else notes)
    return Outcome(picture, notes)


def _says(fact: FactView) -> tuple[object, ...]:
    return fact["subject"]["id"], fact["property"], fact["object"] and fact["object"]["id"], fact["value"]


def _shared_entity(facts: Sequence[FactView]) -> int | None:
    ends = [[fact["subject"]["id"], *([fact["object"]["id"]] if fact["object"] else [])] for fact in facts]
    return next((end for first in ends[:1] for end in first if all(end in others for others in ends)), None)


def _neighbours(base: Base, facts: Sequence[FactView]) -> list[FactView]:
    """The rivals nearest in time to the first fact."""
    declared = ontology_of(base).properties.get(facts[0]["property"]) if facts else None
    if declared is None:
        return []
    first, slots = facts[0], Q()
    for slot in rival_slots(declared, first["subject"]["id"], first["object"]["id"] if first["object"] else None):
        slots |= Q(subject_id=slot.subject) if slot.subject else Q(object_id=slot.object)
    if not (slots and first["holds_from"]):
        return []
    start = Cast(Value(first["holds_from"]), DateField())
    distance = Func(
        F("holds_from"), start, template="abs(%(expressions)s)", arg_joiner=" - ", output_field=IntegerField()
    )
    rivals = Fact.objects.current().filter(slots, property=declared.key).exclude(id__in=[fact["id"] for fact in facts])
    return describe_facts(rivals.order_by(distance, "id")[:_NEIGHBOURS], base.head, quotes=1)
