"""One fact: why the base says it, and how it came to."""

from datetime import date, datetime
from typing import Any, NamedTuple

from django.db.models import F, Q
from django.db.models.functions import Greatest, Substr
from django.http import HttpResponse
from django.utils.translation import gettext_lazy as _

from kb.admin.clocks import ClocksForm, clocks_context, read_clocks
from kb.admin.fact_rows import FactRow, rows_for
from kb.admin.log import actions_of, revertible
from kb.admin.lookups import fact_in
from kb.admin.paging import paged
from kb.admin.timelines import draw
from kb.admin.visits import BaseVisit, base_page
from kb.errors import Invalid
from kb.ledger.describe import describe_facts
from kb.ledger.queries import find_evidence, find_premises, open_conflicts
from kb.models import Action, Base, Evidence, Fact, Role, Statement
from kb.ontology.store import ontology_of
from kb.periods import DAY, MICROSECOND, day_before

QUOTES_A_PAGE = 5
AROUND = 160
MOST_RIVALS = 6
MOST_FORMS = 15
MOST_PREMISES = 30


class Event(NamedTuple):
    action: Action
    # The forms of the fact that it brought, and whether it took one away.
    brought: list[FactRow]
    took_away: bool


@base_page(Role.VIEWER)
def fact(visit: BaseVisit, fact_id: int) -> HttpResponse:
    """One that did not stand at the moment asked for is shown as it last did, so that a citation never dies."""
    shown, clocks = fact_in(visit, fact_id), read_clocks(visit, ClocksForm(visit.request.GET))
    if clocks is None:
        raise Invalid(str(_("The dates in this address cannot be read.")))
    when = max(clocks.moment, shown.recorded_from)
    when = min(when, shown.recorded_to - MICROSECOND) if shown.recorded_to else when
    conflicts = open_conflicts(visit.base, when).filter(Q(old=shown) | Q(new=shown), old__property=shown.property)
    rivals = (
        [one.new if one.old_id == fact_id else one.old for one in conflicts[:MOST_RIVALS]] if shown.disputed else []
    )
    premises = find_premises(shown, when) if shown.derived else []
    row, *others = rows_for(visit.base, [shown, *rivals, *premises[:MOST_PREMISES]], when)
    views = {one.fact["id"]: one.fact for one in (row, *others)}
    views |= {view["id"]: view for view in describe_facts(_adjoining(visit.base, shown, when), when, quotes=1)}
    context = clocks_context(visit, clocks) | ({"can_edit": False} if shown.recorded_to else {})
    return visit.render(
        "fact",
        _("Fact"),
        crumbs=[(row.fact["subject"]["name"], visit.url("entity", shown.subject_id))],
        row=row,
        withdrawn_at=shown.recorded_to,
        learnt_at=shown.recorded_from if clocks.moment < shown.recorded_from else None,
        picture=draw(
            ontology_of(visit.base),
            list(views.values()),
            at=clocks.at,
            link=lambda view: clocks.kept_in(visit.url("fact", view["id"])),
        ),
        rivals=others[: len(rivals)],
        premises=others[len(rivals) :],
        more_premises=max(len(premises) - MOST_PREMISES, 0),
        **_evidence(visit, shown, when),
        **_history(visit, shown),
        **context,
    )


def _adjoining(base: Base, shown: Fact, when: datetime) -> list[Fact]:
    """The rivals that it takes over from or hands over to: they explain an end that no document states."""
    declared = ontology_of(base).properties.get(shown.property)
    slots = Q()
    if declared and declared.functional:
        slots |= Q(subject=shown.subject_id)
    if declared and declared.inverse_functional:
        slots |= Q(object=shown.object_id)
    if not (slots and shown.holds_from):
        return []
    touching = Q(holds_to=day_before(shown.holds_from))
    if shown.holds_to and shown.holds_to < date.max:
        touching |= Q(holds_from=shown.holds_to + DAY)
    return list(Fact.objects.as_of(when).filter(slots, touching, property=shown.property)[:MOST_RIVALS])


def _evidence(visit: BaseVisit, shown: Fact, when: datetime) -> dict[str, Any]:
    listed = paged(visit.request, find_evidence(shown, when).order_by("statement_id"), size=QUOTES_A_PAGE)
    dated = {one.statement_id: one.dated for one in listed.rows}
    first = Greatest(F("quote_start") - AROUND, 0)
    statements = (
        Statement.objects.filter(id__in=dated)
        .select_related("version", "action__user")
        .defer("version__text")
        .annotate(excerpt=Substr("version__text", first + 1, F("quote_end") - first + AROUND))
    )
    quotes = [(one, dated[one.id], *_around(one, one.excerpt or "")) for one in statements.order_by("id")]
    return {"page": listed, "quotes": quotes}


def _around(statement: Statement, excerpt: str) -> tuple[str, str]:
    """The words before its quote, and after."""
    start = min(statement.quote_start or 0, AROUND)
    before, after = excerpt[:start], excerpt[start + (statement.quote_end or 0) - (statement.quote_start or 0) :]
    return (
        f"…{before.partition(' ')[2] or before}" if len(before) == AROUND else before,
        f"{after.rpartition(' ')[0] or after}…" if len(after) == AROUND else after,
    )


def _history(visit: BaseVisit, shown: Fact) -> dict[str, Any]:
    """A correction or a merge gives a fact a successor. They are known by the claims that they share."""
    own = Evidence.objects.filter(fact=shown).order_by("statement_id")
    claims = list(own.values_list("statement__claim", flat=True)[:MOST_FORMS])
    if claims:
        sharing = Evidence.objects.filter(statement__in=Statement.objects.filter(base=visit.base, claim__in=claims))
        kin = Q(id__in=sharing.values("fact_id"))
    else:
        kin = Q(subject=shown.subject_id, property=shown.property, object=shown.object_id, value=shown.value)
    forms = list(Fact.objects.filter(kin).order_by("-id")[:MOST_FORMS])
    forms = [one for one in forms if one.recorded_from != one.recorded_to]
    rows = rows_for(visit.base, forms, visit.base.head, quotes=1)
    stamps = {stamp for one in forms for stamp in (one.recorded_from, one.recorded_to) if stamp}
    stamps |= set(own.values_list("recorded_from", flat=True)[:MOST_FORMS])
    actions = list(actions_of(visit.base).filter(Q(at__in=stamps) | Q(claims__overlap=claims))[: 2 * MOST_FORMS])
    events = [
        Event(
            action,
            [row for one, row in zip(forms, rows, strict=True) if one.recorded_from == action.at],
            any(one.recorded_to == action.at for one in forms),
        )
        for action in actions
    ]
    successors = [row for one, row in zip(forms, rows, strict=True) if not one.recorded_to]
    return {"events": events, "revertible": revertible(visit, actions), "successors": successors}
