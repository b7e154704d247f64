"""The tool that tells how the base's beliefs changed."""

from collections.abc import Iterator
from datetime import datetime
from itertools import groupby

from pydantic import Field

from kb.ask.changes import changes_between
from kb.ask.feed import STAMPS
from kb.ask.tools.clocks import holds
from kb.ask.tools.facts import NO_SUCH_ENTITY, QUOTES, About
from kb.ask.tools.lines import fact_line, one_line
from kb.ask.tools.results import Entity, Event, Result
from kb.errors import Invalid
from kb.inputs import Prose
from kb.ledger.queries import moment, parse_instant, spell_instant
from kb.models import Base, Fact
from kb.ontology.store import ontology_of
from kb.periods import MICROSECOND

_LATEST_ACTIONS = 10
# How many changes are looked through for those of one property or date.
_MOST_SIFTED = 300


class Changes(About):
    since: Prose | None = Field(
        None, description="The instant to compare `as_of` with. When absent, the latest changes are listed one by one."
    )


def changes(base: Base, asked: Changes) -> Result:
    until = moment(base, asked.as_of)
    asked.check_property(base)
    since = _instant(asked.since) if asked.since else None
    entities = asked.entities(base, until)
    if entities == [] and since:
        entities = asked.entities(base, min(since, until))
    if entities == []:
        return Result(until, [NO_SUCH_ENTITY])
    if since:
        # Nothing has happened since a moment that is later than the last action.
        windows, is_cut = [(since if asked.as_of and since <= base.head else min(since, until), until)], False
    else:
        stamps = _latest_stamps(base, until, entities, asked.property)
        windows, is_cut = [(at - MICROSECOND, at) for at in stamps[:_LATEST_ACTIONS]], len(stamps) > _LATEST_ACTIONS
    events: list[Event] = []
    most = _MOST_SIFTED if asked.property or asked.at else asked.limit + 1
    for window in windows:
        found = _events(base, window, entities, most)
        events += [
            one for one in found if asked.property in (None, one.fact["property"]) and holds(one.fact, asked.days)
        ]
        is_cut |= len(found) >= most or len(events) > asked.limit
        if len(events) > asked.limit:
            break
    events = events[: asked.limit]
    lines = list(_lines(base, events)) or ["Nothing changed."]
    return Result(until, lines, [event.fact for event in events], entities or [], events=events, is_cut=is_cut)


def _instant(text: str) -> datetime:
    try:
        return parse_instant(text)
    except Invalid as error:
        raise Invalid(error.message, "since") from None


def _latest_stamps(base: Base, until: datetime, entities: list[Entity] | None, key: str | None) -> list[datetime]:
    facts = Fact.objects.filter(base=base, **({"property": key} if key else {}))
    if entities:
        ids = [entity.id for entity in entities]
        facts = facts.filter(subject_id__in=ids) | facts.filter(object_id__in=ids)
    stamps: set[datetime] = set()
    for stamp in STAMPS:
        stamped = facts.filter(**{f"{stamp}__lte": until}).order_by(f"-{stamp}").values_list(stamp, flat=True)
        stamps.update(stamped.distinct()[: _LATEST_ACTIONS + 1])
    return sorted(stamps, reverse=True)


def _events(base: Base, window: tuple[datetime, datetime], entities: list[Entity] | None, most: int) -> list[Event]:
    ids: list[int | None] = [entity.id for entity in entities] if entities else [None]
    found = {
        change.position: change
        for entity_id in ids
        for change in changes_between(base, *window, entity_id=entity_id, limit=most, quotes=QUOTES)
    }
    return [
        Event(action.at, action.kind, action.summary, action.document_id, added, fact)
        for _, (added, fact, action, _) in sorted(found.items(), key=lambda item: item[0], reverse=True)
    ]


def _lines(base: Base, events: list[Event]) -> Iterator[str]:
    ontology = ontology_of(base)
    for (at, kind, summary), made in groupby(events, lambda event: (event.at, event.kind, event.summary)):
        before = spell_instant(at - MICROSECOND)
        yield f"{spell_instant(at)} {kind}: {one_line(summary)} (as_of just before it: {before})"
        yield from (f"  {'added' if one.added else 'removed'} {fact_line(one.fact, ontology)}" for one in made)
