"""Where facts and the ontology disagree."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from django.http import HttpResponse
from django.utils.translation import gettext_lazy as _

from kb.admin.fact_rows import AXIOMS, FactRow, fact_rows, rows_for
from kb.admin.paging import paged
from kb.admin.visits import BaseVisit, base_page
from kb.admin.wording import days_words, value_words
from kb.ledger.describe import ViolationView, describe_violations
from kb.ledger.queries import find_violations, flagged_facts
from kb.models import Base, Role
from kb.ontology.schema import Ontology
from kb.ontology.store import ontology_of


@dataclass(frozen=True)
class ViolationRow:
    subject: str
    property: str
    target: str
    days: str
    rule: object
    premises: list[FactRow]
    contradicts: FactRow


@base_page(Role.VIEWER)
def violations(visit: BaseVisit) -> HttpResponse:
    base, now = visit.base, visit.base.head
    blocked = paged(visit.request, find_violations(base, now).order_by("id"), "blocked")
    flagged = paged(visit.request, flagged_facts(base, now).order_by("id"))
    return visit.render(
        "violations",
        _("Violations"),
        blocked=blocked,
        violations=violation_rows(base, describe_violations(blocked.rows, now)),
        page=flagged,
        rows=rows_for(base, flagged.rows, now),
    )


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
        property=declared.title if declared else view["property"],
        target=view["object"]["name"] if view["object"] else value,
        days=days_words(date.fromisoformat(view["holds_from"]), last_day),
        rule=AXIOMS[view["axiom"]],
        premises=[rows[premise["id"]] for premise in view["premises"]],
        contradicts=rows[view["contradicts"]["id"]],
    )
