"""Answers about the base's own history: what changed, and when a correction arrived."""

from itertools import groupby

from django.utils.translation import gettext as _

from kb.ask.chat.draft import Draft, days_in_words
from kb.ask.chat.on_facts import MOST_LISTED
from kb.ask.chat.query import Query
from kb.ask.chat.words import stems
from kb.ask.tools.changes import Changes, changes
from kb.ask.tools.clocks import span
from kb.ask.tools.facts import FactsOf, entity_facts
from kb.ask.tools.lines import one_line
from kb.ask.tools.results import Event
from kb.ledger.queries import spell_instant
from kb.models import Base

_SIFTED = 200
# They fit any change, so they tell none from another.
_ANY_CHANGE = stems("arrived came landed prior made added uploaded posted received filed entered applied recorded got")
_A_REVISION = stems("correction corrected update change fix last latest 更正纠修新到达送收之以前")


def arrival(base: Base, query: Query, words: str) -> Event | None:
    """The change that words such as "before the correction arrived" point to: by name, else the latest revision."""
    asked = {"entity_id": next(iter(query.entities), None), "property": query.via or query.property, "limit": _SIFTED}
    wanted = stems(words.replace("deletion", "deleted")) - _ANY_CHANGE

    def fit(event: Event) -> int:
        return len(wanted & stems(f"{event.kind} {event.summary}"))

    events = changes(base, Changes.model_validate(asked)).events
    named = [event for event in events if fit(event)] or [
        event for event in changes(base, Changes.model_validate(asked | {"property": None})).events if fit(event)
    ]
    revisions = [event for event in events if not event.added and wanted <= _A_REVISION]
    return max(named or revisions, key=lambda event: (fit(event), event.at), default=None)


def is_about_the_world(base: Base, query: Query) -> bool:
    """Since a date before the base existed, all of it is new. What is meant then is what happened to the entity."""
    return bool(query.entities and query.since and query.at and not base.actions.filter(at__lte=query.since).exists())


def tell_changes(base: Base, query: Query, draft: Draft, entity: int | None) -> None:
    asked = {"entity_id": entity, "property": query.property, "as_of": spell_instant(draft.as_of), "limit": MOST_LISTED}
    found = changes(base, Changes.model_validate(asked | {"since": query.since and spell_instant(query.since)}))
    draft.is_cut |= found.is_cut
    draft.events += found.events
    draft.say(
        _("This is what changed in the base, newest first:") if found.events else _("Nothing changed in the base.")
    )
    for (at, summary), events in groupby(found.events, lambda event: (event.at, event.summary)):
        draft.say(f"{at:%Y-%m-%d %H:%M} UTC · {one_line(summary)}")
        for event in events:
            draft.cite([event.fact], _("Now believed: ") if event.added else _("No longer believed: "))


def tell_what_happened(base: Base, query: Query, draft: Draft, entity: int | None) -> None:
    days = span(query.at or "")
    asked = {"entity_id": entity, "property": query.property, "at": query.at, "as_of": spell_instant(draft.as_of)}
    found = entity_facts(base, FactsOf.model_validate(asked | {"limit": _SIFTED}))
    turns = sorted(
        (day, fact["id"], fact)
        for fact in found.facts
        if (
            day := next(
                (d for d in (fact["holds_from"], fact["holds_to"]) if d and str(days.first) <= d <= str(days.last)),
                None,
            )
        )
    )
    draft.is_cut |= found.is_cut or len(turns) > MOST_LISTED
    when = {"when": days_in_words(query.at)}
    draft.say(_("This began or ended %(when)s:") % when if turns else _("Nothing began or ended %(when)s.") % when)
    draft.cite(fact for _day, _id, fact in turns[-MOST_LISTED:])
