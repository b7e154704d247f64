"""Puts new facts and versions into words, and takes entries out again."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import Exists, F, OuterRef, QuerySet

from kb.ask.search.passages import passages_of
from kb.ask.search.words import joined, terms_for, words_of
from kb.ledger.sql import insert, rows
from kb.models import Base, CurrentVersion, Embedding, Entry, SearchIndex, Term, Version
from kb.ontology.schema import Ontology
from kb.ontology.store import ontology_of

_FACTS_A_STEP = 2000
_VERSIONS_A_STEP = 50
_ENTRIES_AT_ONCE = 2000
_DESCRIPTION = 200
_LONGEST_SENTENCE = 1000

_NEW_FACTS = """
    SELECT f.id, EXISTS (SELECT FROM kb_entry WHERE fact_id = f.id OFFSET 0), property, value, unit,
        left(valid_from, 4), left(valid_to, 4), subject_id, object_id
    FROM kb_fact f WHERE base_id = %s AND id > %s ORDER BY base_id, id LIMIT %s
"""
_NAMES = """
    SELECT id, name, EXISTS (SELECT FROM kb_entry WHERE alias_id = a.id OFFSET 0) FROM kb_alias a WHERE id = ANY(%s)
"""
_COUNT = """
    INSERT INTO kb_term SELECT * FROM unnest(%s::text[], %s::bigint[])
    ON CONFLICT (word) DO UPDATE SET entries = kb_term.entries + excluded.entries RETURNING 1
"""
_UNCOUNT = """
    UPDATE kb_term SET entries = entries - gone.count
    FROM (SELECT unnest(tsvector_to_array(words)) word, count(*) FROM ({}) removed(words) GROUP BY 1) gone
    WHERE kb_term.word = gone.word RETURNING kb_term.word, entries
"""


class Draft(NamedTuple):
    source: dict[str, Any]
    text: str
    words: list[str]


def wording_of(ontology: Ontology, key: str) -> list[str]:
    """A property's title, and more words that find its facts: "employer" finds those of one that says "employs"."""
    declared = ontology.properties.get(key)
    return [declared.title, declared.description[:_DESCRIPTION]] if declared else [key, ""]


def reworded(base: Base, titles: dict[str, list[str]]) -> list[str]:
    ontology = ontology_of(base)
    return [key for key, was in titles.items() if key in ontology.properties and wording_of(ontology, key) != was]


def index_more(base: Base) -> None:
    """One step, whole or not at all."""
    with transaction.atomic():
        index = SearchIndex.objects.select_for_update().get_or_create(base=base)[0]
        if keys := reworded(base, index.titles):
            index.entries -= _remove(Entry.objects.filter(base=base, fact__base=base, fact__property__in=keys))
            index.titles = {key: wording for key, wording in index.titles.items() if key not in keys}
            index.last_fact = 0
        _store(index, [*_new_facts(base, index)])
        passages: list[Draft] = []
        for passage in _new_passages(base, index):
            passages.append(passage)
            if len(passages) == _ENTRIES_AT_ONCE:
                _store(index, passages)
                passages = []
        _store(index, passages)
        index.save(update_fields=["last_fact", "last_current_version", "entries", "titles"])


def forget(base: Base, entries: QuerySet[Entry]) -> None:
    """For erasure: removes those entries, with the terms and vectors that no other entry has."""
    with transaction.atomic():
        index = SearchIndex.objects.select_for_update().filter(base=base)
        if index.first():
            digests = list(entries.values_list("digest", flat=True))
            index.update(entries=F("entries") - _remove(entries.filter(base=base)))
            used = Entry.objects.filter(base=base, digest=OuterRef("digest"))
            Embedding.objects.filter(~Exists(used), base=base, digest__in=digests).delete()


def _new_facts(base: Base, index: SearchIndex) -> Iterator[Draft]:
    """Closed facts too, for `as_of`. Dates stay out of the sentence, so a fact that ends is not embedded again."""
    facts = rows(_NEW_FACTS, [base.id, index.last_fact, _FACTS_A_STEP])
    if not facts:
        return
    index.last_fact, ontology, names = facts[-1][0], ontology_of(base), {}
    for alias, name, is_indexed in rows(_NAMES, [list({end for fact in facts for end in fact[-2:] if end})]):
        names[alias] = name
        if not is_indexed:
            yield Draft({"alias_id": alias}, name, [])
    for fact, is_indexed, key, value, unit, began, ended, subject, target in facts:
        if not is_indexed:
            title, description = index.titles.setdefault(key, wording_of(ontology, key))
            sentence = f"{names[subject]} {title} {names[target] if target else value} {unit}"[:_LONGEST_SENTENCE]
            years = [year for year in (began, ended) if year.isdecimal()]
            yield Draft({"fact_id": fact}, sentence.strip(), [*words_of(f"{sentence} {description}"), *years])


def _new_passages(base: Base, index: SearchIndex) -> Iterator[Draft]:
    new = CurrentVersion.objects.filter(base=base, id__gt=index.last_current_version).order_by("id")
    listed = dict(new.values_list("id", "version_id")[:_VERSIONS_A_STEP])
    index.last_current_version = max(listed, default=index.last_current_version)
    versions = Version.objects.filter(id__in=listed.values()).exclude(
        Exists(Entry.objects.filter(version=OuterRef("pk")))
    )
    for version in list(versions.values_list("id", flat=True)):
        name, text = Version.objects.values_list("name", "text").get(id=version)
        for start, passage in passages_of(text):
            yield Draft({"version_id": version, "start": start}, passage, words_of(f"{name} {passage}"))
            # The document's name finds its first passage only.
            name = ""


def _store(index: SearchIndex, drafts: list[Draft]) -> None:
    if not drafts:
        return
    terms = terms_for(index.base_id, (word for draft in drafts for word in draft.words))
    counts: Counter[str] = Counter()
    entries = []
    for source, text, words in drafts:
        own = {terms[word] for word in words if word in terms}
        counts.update(own)
        entries.append(source | {"text": text, "digest": _digest(text), "words": joined(own)})
    insert(Entry, entries, base_id=index.base_id)
    rows(_COUNT, [list(counts), list(counts.values())])
    index.entries += sum(bool(draft.words) for draft in drafts)


def _digest(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), signed=True)


def _remove(entries: QuerySet[Entry]) -> int:
    """Returns how many of them had words."""
    sql, params = entries.values("words").query.sql_with_params()
    left = rows(_UNCOUNT.format(sql), params)
    Term.objects.filter(word__in=[word for word, count in left if count <= 0]).delete()
    counted = entries.filter(alias=None).count()
    entries.delete()
    return counted
