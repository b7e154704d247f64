"""Facts as the pages show them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from django.utils.translation import gettext_lazy as _

from kb.ledger.describe import FactView, describe_facts
from kb.ledger.timeline.claims import DOUBTFUL_BELOW
from kb.models import Base, Fact, Version
from kb.ontology.schema import Ontology
from kb.ontology.store import ontology_of
from kb.wording import Interval, fact_interval, value_words


class Mark(NamedTuple):
    label: object
    tone: str
    meaning: object


class Quote(NamedTuple):
    statement: int
    words: str
    # None for what a person asserted.
    version: Version | None


MARKS = {
    "disputed": Mark(_("disputed"), "bad", _("Another fact contradicts it. Both hold until the conflict is settled.")),
    "doubtful": Mark(_("doubtful"), "warn", _("The evidence is weak. Confirm it or reject it.")),
    "stale": Mark(_("stale"), "warn", _("Its quote is gone from the document's latest version.")),
    "temporary": Mark(_("temporary"), "info", _("It stands in for a while, and then the usual fact holds again.")),
    "derived": Mark(_("derived"), "info", _("No document states it: it follows from other facts.")),
    "implied": Mark(_("implied"), "info", _("Its quote does not say it outright: an approved rule reads it there.")),
    "domain": Mark(_("unexpected subject"), "warn", _("The property is not declared for this class of subject.")),
    "range": Mark(_("unexpected object"), "warn", _("The property is not declared for this class of object.")),
    "no_date": Mark(_("not a date"), "warn", _("The property takes a date, and these words give none.")),
    "no_number": Mark(_("not a number"), "warn", _("The property takes a number, and these words give none.")),
}

AXIOMS = {
    "transitive": _("The property carries along: from A to B and from B to C gives from A to C."),
    "symmetric": _("The property goes both ways."),
    "inverse_of": _("It is another fact, read the other way round."),
    "sub_property_of": _("Another fact is a special case of it."),
    "chain": _("The ontology says that two properties, followed in turn, give this one."),
}


@dataclass(frozen=True)
class FactRow:
    fact: FactView
    property: str
    value: str
    interval: Interval
    marks: list[Mark]
    quotes: list[Quote]
    needs_confirming: bool
    has_dates: bool
    # For a derived fact, the axiom of its last step.
    rule: object


def rows_for(base: Base, facts: Iterable[Fact], moment: datetime, quotes: int = 2) -> list[FactRow]:
    return fact_rows(base, describe_facts(facts, moment, quotes))


def fact_rows(base: Base, views: Sequence[FactView]) -> list[FactRow]:
    ontology = ontology_of(base)
    quoted = {item["version"] for view in views for item in view["evidence"] if item["version"]}
    versions = Version.objects.only("document_id", "name", "date", "ready").in_bulk(quoted)
    return [_row(view, ontology, versions) for view in views]


def plain_row(view: FactView, ontology: Ontology) -> FactRow:
    """With no query, and so without its quotes' documents."""
    return _row(view, ontology, {})


def _row(view: FactView, ontology: Ontology, versions: dict[int, Version]) -> FactRow:
    declared = ontology.properties.get(view["property"])
    timeless = bool(declared and declared.temporal == "timeless")
    doubtful = view["confidence"] < DOUBTFUL_BELOW
    marked = {"doubtful": doubtful, **dict.fromkeys(view["flags"], True), **view}
    return FactRow(
        fact=view,
        property=declared.shown_title if declared else view["property"],
        value=value_words(view["value"] or "", view["unit"] or "", declared),
        interval=fact_interval(view, declared),
        marks=[mark for name, mark in MARKS.items() if marked.get(name)],
        quotes=[
            Quote(item["statement"], item["quote"], versions.get(item["version"] or 0)) for item in view["evidence"]
        ],
        needs_confirming=doubtful or view["stale"],
        has_dates=not timeless,
        rule=AXIOMS.get(view["axiom"] or ""),
    )
