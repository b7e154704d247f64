"""What an action would change, cut to a length that a person will read."""

from collections.abc import Sequence
from typing import NamedTuple

from django.utils.translation import gettext as _

from kb.admin.fact_rows import FactRow, fact_rows
from kb.admin.violations import ViolationRow, violation_rows
from kb.ledger.actions import Preview
from kb.ledger.describe import FactView, ViolationView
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
    def facts(name: str, title: str, views: list[FactView]) -> Side:
        return Side(name, title, len(views), rows=fact_rows(base, views[:PREVIEWED]))

    def violations(name: str, title: str, views: list[ViolationView]) -> Side:
        return Side(name, title, len(views), violations=violation_rows(base, views[:PREVIEWED]))

    sides = (
        facts("removed", _("The base would stop saying"), changes["removed"]),
        facts("added", _("It would start saying"), changes["added"]),
        violations("cleared", _("Violations that would go"), changes["violations_removed"]),
        violations("blocked", _("New violations"), changes["violations_added"]),
    )
    return [side for side in sides if side.total]
