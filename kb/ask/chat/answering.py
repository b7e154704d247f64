"""Runs a query with the tools, and words what they return."""

from itertools import islice, product

from django.utils import timezone
from django.utils.translation import gettext as _

from kb.ask.chat.draft import Draft, days_in_words
from kb.ask.chat.on_changes import arrival, is_about_the_world, tell_changes, tell_what_happened
from kb.ask.chat.on_facts import FactAnswer
from kb.ask.chat.on_passages import quote_passages
from kb.ask.chat.query import Query
from kb.ask.chat.question import Question
from kb.ask.search.progress import progress_of
from kb.ask.tools.facts import About
from kb.ask.tools.lines import one_line
from kb.inputs import MAX_NAME
from kb.ledger.queries import moment, spell_instant
from kb.models import Base
from kb.ontology.store import ontology_of
from kb.periods import MICROSECOND
from kb.reading.english.cues import takes_titles

_MOST_READINGS = 4


def answer(base: Base, question: Question, query: Query) -> Draft:
    """Notes in `query` what a follow-up needs."""
    event = arrival(base, query, question.arrival) if question.arrival else None
    if event and query.ask == "changes":
        query.since = event.at - MICROSECOND
    elif event:
        query.as_of = event.at - MICROSECOND
    if in_the_world := query.ask == "changes" and is_about_the_world(base, query):
        query.as_of = None
    draft = Draft(moment(base, query.as_of), ontology=ontology_of(base))
    if question.arrival and not event:
        draft.say(_("The base has no record of such a change. Ask what changed, or give a date."))
        return draft
    if query.as_of and not base.actions.filter(at__lte=query.as_of).exists() and query.ask != "changes":
        draft.say(_("The base did not exist yet at that moment. Ask what was true then, not what was known."))
        draft.say(_dates_used(query, draft, in_the_world))
        return draft
    if query.ask == "chat" and not (question.known or question.unknown):
        draft.say(_("I answer from this base's facts and documents. Ask about a name in it, with a date if you like."))
        return draft
    _give(base, question, query, draft, in_the_world)
    if any(fact["disputed"] for fact in draft.facts):
        draft.say(_("This is disputed: the sources contradict each other, and nobody has settled it yet."))
    if draft.is_cut:
        draft.say(_("There is more than is shown here. Narrow the question with a date or a name."))
    if event:
        draft.events.append(event)
        draft.say(_("The change meant is: %(change)s") % {"change": one_line(event.summary)})
    draft.say(_dates_used(query, draft, in_the_world))
    # An answer across the base gives both ends of its facts.
    ends = [one for fact, end in draft.answers for one in ((end,) if query.entities else (fact["subject"], end))]
    query.answered_entities = list(dict.fromkeys(end["id"] for end in ends if end))[:_MOST_READINGS]
    query.answered_day = draft.answers[0][0]["holds_from"] if draft.answers else None
    return draft


def _give(base: Base, question: Question, query: Query, draft: Draft, in_the_world: bool) -> None:
    if query.has_unknown_name and not query.entities:
        _unknown_name(base, question, query, draft)
        return
    if query.has_unknown_name and query.ask != "text":
        draft.say(_("The base has nothing under one of those names. For the other:"))
        query.ask = "fact" if query.ask in ("before", "after") else query.ask
    lists_facts = query.property or (
        query.entities and (query.others or query.ask in ("profile", "why", "before", "after"))
    )
    if query.ask == "text" or not (lists_facts or query.ask == "changes"):
        query.ask, query.at = "text", None
        if not quote_passages(base, draft, question.text, question.rest, or_nearest=bool(query.entities)):
            draft.say(_("The base has nothing on that."))
        if progress_of(base).needs_indexing:
            draft.say(_("The latest documents are still being indexed, and were not searched."))
        return
    _warn(query, draft)
    entities: list[int | None] = [*query.entities] or [None]
    others: list[int | None] = [*query.others] or [None]
    readings = list(islice(product(entities, others), _MOST_READINGS + 1))
    if len(readings) > 1 and not query.names_several:
        draft.say(_("That could mean more than one entity. Here is each:"))
    draft.is_cut |= len(readings) > _MOST_READINGS
    for entity, other in readings[:_MOST_READINGS]:
        if len(readings) > 1:
            _introduce(base, draft, entity if len(entities) > 1 else other)
        if query.ask == "changes":
            (tell_what_happened if in_the_world else tell_changes)(base, query, draft, entity)
        else:
            FactAnswer(base, query, draft, entity, other, value_in=_date_value(query, draft)).give()


def _warn(query: Query, draft: Draft) -> None:
    """Of whatever in the question the answer passes over."""
    if query.is_respelt:
        draft.say(_("No name is spelt that way. This is for the nearest."))
    if query.is_negated:
        draft.say(_("The base records only what is so. What follows leaves out your “not” or “except”."))
    elif query.is_loose and (declared := draft.ontology.properties.get(query.property or "")):
        read_as = _("That was read as a question about “%(property)s”, which may not be all that you meant.")
        draft.say(read_as % {"property": declared.shown_title})


def _date_value(query: Query, draft: Draft) -> str | None:
    """In "Which contracts expire in 2027?" the date is the value that is looked for."""
    declared = draft.ontology.properties.get(query.property or "")
    if not (declared and declared.datatype == "date" and query.at) or query.at_is_assumed:
        return None
    if query.entities and not query.is_yes_or_no:
        return None
    today = str((query.as_of or timezone.now()).date())
    days, query.at, query.at_is_assumed = query.at, today if declared.temporal == "state" else None, True
    return None if query.entities else days


def _introduce(base: Base, draft: Draft, entity_id: int | None) -> None:
    for entity in About.model_validate({"entity_id": entity_id}).entities(base, draft.as_of) or ():
        declared = draft.ontology.classes.get(entity.class_key)
        draft.entities.append(entity)
        draft.say(f"{entity.name} ({declared.shown_title if declared else entity.class_key}):")


def _unknown_name(base: Base, question: Question, query: Query, draft: Draft) -> None:
    """It may be a value, such as a job title, or stand in a document that gave no fact about it."""
    words = next((one.words[:MAX_NAME] for one in (*question.unknown, *question.known)), "")
    textual = [
        declared.key
        for declared in draft.ontology.properties.values()
        if declared.datatype == "text" and (declared.key == query.property or takes_titles(declared))
    ]
    for key in textual[:_MOST_READINGS] if words else ():
        holders = FactAnswer(base, query.model_copy(update={"property": key}), draft, None, value=words)
        if holders.find().facts:
            holders.give()
            return
    draft.say(_("The base has no facts under that name."))
    quote_passages(base, draft, words, words, literally=True)


def _dates_used(query: Query, draft: Draft, in_the_world: bool) -> str:
    known = {"moment": spell_instant(query.as_of or draft.as_of)}
    if query.ask == "changes" and not in_the_world:
        if query.since:
            since = spell_instant(min(query.since, draft.as_of) + MICROSECOND)
            return _("Dates used: what the base learnt from %(since)s to %(moment)s.") % (known | {"since": since})
        return _("Dates used: the latest that the base learnt, up to %(moment)s.") % known
    words = known | {"when": days_in_words(None if query.ask in ("before", "after") else query.at)}
    if query.as_of:
        return _("Dates used: true %(when)s, as the base knew it at %(moment)s.") % words
    return _("Dates used: true %(when)s, as the base knows it now.") % words
