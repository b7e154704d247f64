"""Violations in the words of a preview."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from kb.admin.fact_rows import AXIOMS, FactRow, fact_rows
from kb.ledger.describe import ViolationView
from kb.models import Base
from kb.ontology.schema import Ontology
from kb.ontology.store import ontology_of
from kb.wording import days_words, value_words


@dataclass(frozen=True)
class ViolationRow:
    subject: str
    property: str
    target: str
    days: str
    rule: object
    premises: list[FactRow]
    contradicts: FactRow


def violation_rows(base: Base, views: Sequence[ViolationView]) -> list[ViolationRow]:
    facts = [fact for view in views for fact in (view["contradicts"], *view["premises"])]
    rows = {row.fact["id"]: row for row in fact_rows(base, facts)}
    return [_row(view, rows, ontology_of(base)) for view in views]


def _row(view: ViolationView, rows: dict[int, FactRow], ontology: Ontology) -> ViolationRow:
    declared = ontology.properties.get(view["property"])
    value = value_words(view["value"] or "", view["unit"] or "", declared)
    last_day = date.fromisoformat(view["holds_to"]) if view["holds_to"] else None
    return ViolationRow(
        subject=view["subject"]["name"],
        property=declared.shown_title if declared else view["property"],
        target=view["object"]["name"] if view["object"] else value,
        days=days_words(date.fromisoformat(view["holds_from"]), last_day),
        rule=AXIOMS[view["axiom"]],
        premises=[rows[premise["id"]] for premise in view["premises"]],
        contradicts=rows[view["contradicts"]["id"]],
    )
