"""What an action would change, cut to a length that a person will read."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from django.utils.translation import gettext as _

from kb.admin.fact_rows import FactRow, fact_rows
from kb.admin.violations import ViolationRow, violation_rows
from kb.ledger.actions import Preview
from kb.models import Base

PREVIEWED = 20


class Side(NamedTuple):
    name: str
    title: str
    total: int
    rows: Sequence[FactRow] = ()
    violations: Sequence[ViolationRow] = ()

    @property
    def more(self) -> int:
        return max(self.total - PREVIEWED, 0)


def sides_of(base: Base, changes: Preview) -> list[Side]:
    def facts(name: str, title: str, key: Literal["added", "removed"]) -> Side:
        return Side(name, title, changes["totals"][key], rows=fact_rows(base, changes[key][:PREVIEWED]))

    def violations(name: str, title: str, key: Literal["violations_added", "violations_removed"]) -> Side:
        return Side(name, title, changes["totals"][key], violations=violation_rows(base, changes[key][:PREVIEWED]))

    sides = (
        facts("removed", _("The base would stop saying"), "removed"),
        facts("added", _("It would start saying"), "added"),
        violations("cleared", _("Violations that would go"), "violations_removed"),
        violations("blocked", _("New violations"), "violations_added"),
    )
    return [side for side in sides if side.total]
