"""Fuses the candidates. Each is scored by words and by meaning, whichever way it was found."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import date

from kb.ask.search.candidates import Candidates, Meaning
from kb.ask.search.hits import Tense
from kb.ask.search.query import Query
from kb.ask.search.words import joined
from kb.ledger.sql import rows

# A fact about an entity that the query names beats a text that merely has the same words.
_FOR_A_NAME = 0.15
_NOT_PRESENT = 0.85
# A term that this many of an entity's past facts share sets none of them apart.
_USUAL = 3
# To be found by meaning alone. Short texts seem alike by chance more often than passages do.
_LEAST_FOR_A_FACT = 0.25
# For each better passage of the same document.
_SAME_DOCUMENT = 0.9
# Of the best score: anything less is left out.
_TAIL = 0.4

_MEASURES = """
    ARRAY(SELECT term FROM unnest(%(terms)s::text[], %(queries)s::tsquery[]) t(term, query) WHERE e.words @@ query),
    (
        SELECT -(vector <#> (SELECT vector FROM asked)) FROM kb_embedding
        WHERE base_id = e.base_id AND model_id = %(model)s AND is_name = false AND digest = e.digest
    )
"""
_MEASURED = f"""
    WITH asked AS MATERIALIZED (SELECT %(vector)s::halfvec vector)
    SELECT f.id, {_MEASURES}, NULL, subject_id, property, object_id, holds_from, holds_to
    FROM unnest(%(facts)s::bigint[]) wanted, LATERAL (SELECT * FROM kb_fact WHERE id = wanted OFFSET 0) f
    LEFT JOIN LATERAL (SELECT * FROM kb_entry WHERE fact_id = f.id LIMIT 1) e ON true
    UNION ALL
    SELECT e.id, {_MEASURES}, version_id, NULL, NULL, NULL, NULL, NULL
    FROM unnest(%(passages)s::bigint[]) wanted, LATERAL (SELECT * FROM kb_entry WHERE id = wanted OFFSET 0) e
"""

# One end of a fact, and its property.
Slot = tuple[int, str]


@dataclass
class Ranked:
    # A fact's or, with a version, an entry's.
    id: int
    version: int | None
    score: float
    terms: set[str]
    tense: Tense = "present"
    slots: tuple[Slot, ...] = ()
    began: date = date.min


def rank(query: Query, meaning: Meaning | None, candidates: Candidates) -> list[Ranked]:
    """The best first."""
    given = {
        "terms": list(query.terms),
        "queries": [joined([term]) for term in query.terms],
        "model": meaning and meaning.model.id,
        "vector": meaning and meaning.vector,
        "facts": list(candidates.facts),
        "passages": list(candidates.passages),
    }
    ranked = []
    for found, matched, similarity, version, subject, key, target, first, last in rows(_MEASURED, given):
        ends = [query.entities[end] for end in (subject, target) if end in query.entities]
        terms = set(matched).union(*ends, query.properties.get(key, ()))
        by_words = sum(query.terms[term].weight for term in sorted(terms))
        by_meaning = _by_meaning(meaning, similarity, by_words)
        if not (terms or ends or version or by_meaning >= _LEAST_FOR_A_FACT):
            continue
        score = (by_words + by_meaning) / 2 + _FOR_A_NAME * bool(ends)
        one = Ranked(found, version, score / (1 + _FOR_A_NAME), terms)
        if not version:
            one.tense, one.began = tense_of(first, last, candidates.today), first or date.min
            one.slots = ((subject, key), (target, key)) if target else ((subject, key),)
        ranked.append(one)
    least = _TAIL * max((one.score for one in ranked), default=0)
    ranked = [one for one in ranked if one.score >= least]
    if not candidates.at:
        _put_the_present_first(ranked)
    _spread_over_documents(ranked)
    return sorted(ranked, key=lambda one: (one.score, one.tense == "present", one.began, -one.id), reverse=True)


def tense_of(first: date | None, last: date | None, today: date) -> Tense:
    if first is None:
        return "never"
    return "upcoming" if first > today else "ended" if last and last < today else "present"


def _by_meaning(meaning: Meaning | None, similarity: float | None, by_words: float) -> float:
    """From 0, for unrelated texts, to 1. Without a vector its words stand in, so that what is new is not buried."""
    if meaning is None or similarity is None:
        return 0.6 * by_words
    background = meaning.model.background
    return min(1, max(0, (similarity - background) / (1 - background)))


def _put_the_present_first(ranked: list[Ranked]) -> None:
    """No fact comes before its present counterpart, unless the query has words that set it apart."""
    present: dict[Slot, list[Ranked]] = defaultdict(list)
    others: dict[Slot, list[Ranked]] = defaultdict(list)
    for one in ranked:
        for slot in one.slots:
            (present if one.tense == "present" else others)[slot].append(one)
        if one.tense != "present":
            one.score *= _NOT_PRESENT
    for slot, counterparts in present.items():
        # Counted by the other end, so that three stints at one firm still count once.
        counts = Counter(term for _, term in {(other.slots, term) for other in others[slot] for term in other.terms})
        usual = {term for term, count in counts.items() if count >= _USUAL}
        for one in counterparts:
            one.score = max([one.score, *(other.score for other in others[slot] if other.terms <= one.terms | usual)])


def _spread_over_documents(ranked: list[Ranked]) -> None:
    seen: Counter[int] = Counter()
    for one in sorted(ranked, key=lambda one: (-one.score, one.id)):
        if one.version:
            one.score *= _SAME_DOCUMENT ** seen[one.version]
            seen[one.version] += 1
