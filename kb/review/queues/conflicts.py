"""Two facts that cannot both hold, where the dates do not say which gives way."""

from collections.abc import Sequence

from django.db.models import F, QuerySet
from django.utils.translation import gettext_lazy as _

from kb.ledger.describe import ConflictView, describe_conflicts
from kb.models import Base, Conflict
from kb.ontology.schema import Ontology
from kb.ontology.store import ontology_of
from kb.review.cards import Card, Choice, Exhibit, Field
from kb.review.queue import Queue
from kb.review.weights import days_held, facts_resting

REASONS = {
    "simultaneous": _("Neither clearly comes after the other, so neither replaces the other."),
    "undated": _("One of them has no date at all, so there is no telling which came first."),
    "overlap": _("Their stated dates overlap: the earlier one has not ended when the later one holds."),
    "low_confidence": _("The later one would replace the earlier one, but its evidence is too weak to do so unasked."),
    "backdated": _(
        "The earlier one comes from a newer document, which dates it back to before the later one. "
        "It may be meant to replace the later one."
    ),
}


class Conflicts(Queue[Conflict]):
    name = tab = "conflicts"
    title = _("Conflicts")
    purpose = _("When two facts cannot both be true and the dates do not say which replaces which, they wait here.")
    searched = tuple(f"{side}__{end}" for side in ("old", "new") for end in ("subject__name", "object__name", "value"))
    property_field = "old__property"
    kind_field = "reason"
    kinds = {
        "simultaneous": _("Same start"),
        "undated": _("No date"),
        "overlap": _("Overlapping dates"),
        "low_confidence": _("Weak evidence"),
        "backdated": _("Dated back"),
    }

    def waiting(self, base: Base) -> QuerySet[Conflict]:
        return Conflict.objects.current().filter(base=base).select_related("old", "new")

    def weighed(self, base: Base, rows: QuerySet[Conflict]) -> QuerySet[Conflict]:
        # True of every open conflict. Saying it lets the joins read the disputed facts alone.
        for side in ("old", "new"):
            rows = rows.filter(**{f"{side}__base": base, f"{side}__disputed": True, f"{side}__recorded_to": None})
        return rows.alias(resting=facts_resting(base, "old__") + facts_resting(base, "new__"))

    def ranked(self, rows: QuerySet[Conflict]) -> QuerySet[Conflict]:
        return rows.order_by((days_held("old__", "new__") * (F("resting") + 1)).desc(), "id")

    def cards(self, base: Base, rows: Sequence[Conflict]) -> list[Card]:
        return [conflict_card(view, ontology_of(base)) for view in describe_conflicts(rows, base.head)]


def conflict_card(conflict: ConflictView, ontology: Ontology) -> Card:
    old, new = conflict["old"], conflict["new"]
    declared = ontology.properties[old["property"]]

    def settling(kind: str) -> dict[str, object]:
        return {"kind": kind, "conflict": conflict["id"]}

    choices = []
    if conflict["reason"] == "low_confidence":
        confirming = {"kind": "confirm", "fact": new["id"]}
        choices.append(Choice("confirm_new", _("Fact 2 is right, and takes over"), "c", "", confirming))
    if declared.temporal != "timeless":
        # Ending it where the other starts needs no date, unless that leaves it no day.
        follows = bool(new["opening"] and (new["holds_from"] or "") > (old["holds_from"] or ""))
        end = Field("valid_to", _("It ended"), required=not follows)
        start = Field("valid_from", _("It started"))
        handover = _("With no date, where fact 2 begins.") if follows else ""
        choices += [
            Choice("close_old", _("Fact 1 ended"), "e", handover, settling("close_old"), [end]),
            Choice("retime_new", _("Fact 2 began on another date"), "d", "", settling("retime_new"), [start]),
        ]
    choices += [
        Choice("keep_both", _("Both are true at once"), "k", "", settling("keep_both")),
        Choice("reject_old", _("Fact 1 is wrong"), "1", "", {"kind": "reject", "fact": old["id"]}),
        Choice("reject_new", _("Fact 2 is wrong"), "2", "", settling("reject_new")),
    ]
    is_in_order = conflict["reason"] not in ("simultaneous", "undated")
    labels = (_("The earlier one"), _("The later one")) if is_in_order else (_("One reading"), _("Another"))
    return Card(
        str(conflict["id"]),
        _("“%(property)s” allows only one of these at a time. What happened?") % {"property": declared.shown_title},
        [Exhibit(old, labels[0]), Exhibit(new, labels[1])],
        choices,
        REASONS[conflict["reason"]],
    )
