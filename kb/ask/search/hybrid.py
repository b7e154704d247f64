"""One search, from the typed words to the hits."""

from datetime import UTC, datetime

from django.utils import timezone
from django.utils.translation import gettext as _

from kb.ask.search.candidates import Candidates, Kind, Meaning
from kb.ask.search.hits import FactHit, Hit, PassageHit, PassageView, Results
from kb.ask.search.jobs import embedding
from kb.ask.search.progress import Progress, progress_of
from kb.ask.search.query import read_query
from kb.ask.search.ranking import Ranked, rank
from kb.ask.search.vectors import is_same, model_with, spell
from kb.errors import Invalid, Refused
from kb.ledger.describe import describe_facts
from kb.ledger.sql import rows
from kb.llm import embeddings
from kb.models import Base, Fact, JobState, SearchIndex
from kb.names import plain
from kb.periods import Period

MAX_QUERY = 500
# On the scale from unrelated texts, 0, to the same text, 1.
_LEAST_RELATED = 0.2
# Each way of finding candidates brings this many more than are wanted.
_SPARE = 10

_PASSAGES = """
    SELECT e.id, document_id, name, (SELECT date FROM {versions} c WHERE version_id = v.id), v.id, start, e.text
    FROM kb_entry e, LATERAL (SELECT id, document_id, name FROM kb_version WHERE id = e.version_id OFFSET 0) v
    WHERE e.id = ANY(%s)
"""


def search(
    base: Base, moment: datetime, q: str, at: Period | None = None, limit: int = 20, kind: Kind | None = None
) -> Results:
    """Facts and passages, the best first.

    With `at`, a passage must be from a document that is undated or written by then, or quote a fact that held then.
    """
    check_query(q)
    progress, notes = progress_of(base), []
    query = read_query(base, moment, q, progress.entries)
    for typed, word in query.typos.items():
        notes.append(_("Nothing has “%(typed)s”, so it was read as “%(word)s”.") % {"typed": typed, "word": word})
    if progress.needs_indexing:
        notes.append(_("The latest changes are still being indexed. Their facts can already be found by name."))
    meaning = _meaning(base, q, progress, notes)

    today = (timezone.now() if moment >= base.head else moment).astimezone(UTC).date()
    candidates = Candidates(base, moment, at, today, kind, limit + _SPARE)
    candidates.add_by_name(query)
    candidates.add_by_words(query)
    if meaning:
        candidates.add_by_meaning(meaning)
    ranked = rank(query, meaning, candidates)[:limit]
    if ranked and not (query.entities or any(one.terms for one in ranked)):
        notes.append(_("Nothing has these words. These are the nearest in meaning."))
    stems = {term.partition(":")[2] for term in query.terms}
    return Results(_hits(ranked, candidates), notes, stems)


def check_query(q: str) -> None:
    # Folding can make one character into eighteen.
    if len(q) > MAX_QUERY or len(plain(q)) > 2 * MAX_QUERY:
        raise Invalid(_("is longer than %(most)s characters") % {"most": MAX_QUERY}, "q")
    if not q.strip():
        raise Invalid(_("is blank"), "q")
    if any(char == "\x00" or "\ud800" <= char <= "\udfff" for char in q):
        raise Invalid(_("has a character that is not text"), "q")


def _meaning(base: Base, q: str, progress: Progress, notes: list[str]) -> Meaning | None:
    """None when the search must do with words. The cause is for those who run the server, so no note gives it."""
    words_only = _("Only the words were searched for, not their meaning: the embedding model is not available.")
    preparing = _("Search by meaning is still being prepared, so some matches may be missing.")
    if not embeddings.model_name():
        notes.append(_("Only the words were searched for, not their meaning: embeddings are switched off."))
        return None
    if progress.model_id is None:
        if progress.needs_embedding:
            has_failed = JobState.objects.filter(base=base, kind=embedding.kind).exclude(error="").exists()
            notes.append(words_only if has_failed else preparing)
        return None
    try:
        (vector,), probe = embeddings.embed(base, [q], in_a_hurry=True)
    except Refused:
        notes.append(words_only)
        return None
    model = model_with(progress.model_id)
    if not is_same(model, probe):
        # The job finds out for itself which model it has, and embeds what that one lacks.
        SearchIndex.objects.filter(base=base, model=model).update(model=None)
        embedding.wake(base)
        notes.append(preparing)
        return None
    if progress.needs_embedding:
        notes.append(preparing)
    return Meaning(model, spell(vector), model.background + _LEAST_RELATED * (1 - model.background))


def _hits(ranked: list[Ranked], candidates: Candidates) -> list[Hit]:
    found = Fact.objects.filter(id__in=[one.id for one in ranked if not one.version])
    facts = {view["id"]: view for view in describe_facts(found, candidates.moment)}
    passages = _passages([one.id for one in ranked if one.version], candidates.versions)
    return [
        PassageHit(passages[one.id], round(one.score, 4))
        if one.version
        else FactHit(facts[one.id], one.tense, round(one.score, 4))
        for one in ranked
    ]


def _passages(entries: list[int], versions: str) -> dict[int, PassageView]:
    found = rows(_PASSAGES.format(versions=versions), [entries]) if entries else []
    return {
        entry: {
            "document": {"id": document, "name": name, "date": date or None},
            "version": version,
            "start": start,
            "end": start + len(text),
            "text": text,
        }
        for entry, document, name, date, version, start, text in found
    }
