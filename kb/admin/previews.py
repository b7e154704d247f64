"""What an action would change, cut to a length that a person will read."""

from typing import NamedTuple

from django.utils.translation import gettext as _

from kb.admin.fact_rows import FactRow, fact_rows
from kb.ledger.actions import Preview
from kb.models import Base

PREVIEWED = 20


class Side(NamedTuple):
    name: str
    title: str
    rows: list[FactRow]
    total: int
    more: int


def sides_of(base: Base, changes: Preview) -> list[Side]:
    sides = (
        ("removed", _("The base would stop saying"), changes["removed"]),
        ("added", _("It would start saying"), changes["added"]),
    )
    return [
        Side(name, title, fact_rows(base, views[:PREVIEWED]), len(views), len(views[PREVIEWED:]))
        for name, title, views in sides
        if views
    ]
