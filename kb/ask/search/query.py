"""What a search asks for: its terms with their weights, and the entities and properties that it names."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from kb.ask.search.entries import wording_of
from kb.ask.search.lookup import look_up, slips_between
from kb.ask.search.words import UNIT, is_unspaced, terms_for, words_of
from kb.ledger.sql import recorded_at, rows
from kb.models import Base, Identity
from kb.models.spelling import Plain
from kb.names import plain
from kb.ontology.schema import Ontology
from kb.ontology.store import ontology_of

_UNITS_OF_A_NAME = 8
# The start of more names than this, such as "Project", names none of them.
_NAMESAKES = 5
_MOST_ENTITIES = 8
_MOST_SOUGHT = 2
_SHORTEST_SOUGHT = 3
_SHORTEST_TYPO = 5
# Of a single character, where words are written without spaces.
_CHARACTER_WEIGHT = 0.3
# Questions are made of these, and PostgreSQL's list of words to ignore lacks them.
_OF_QUESTIONS = {"much", "many", "whose", "get", "tell", "please", "would", "could"}

_COUNTS = "SELECT word, entries FROM kb_term WHERE word = ANY(%s::text[])"
_NAMED = """
    SELECT phrase, entity_id, name IN (phrase, phrase || '.') FROM unnest(%s::text[]) phrase, LATERAL (
        SELECT * FROM (SELECT entity_id, {plain} COLLATE "C" AS name FROM {identities} i WHERE base_id = %s) names
        WHERE name >= phrase AND name < phrase || '/' ORDER BY name LIMIT %s
    ) found
"""


class Term(NamedTuple):
    weight: float
    entries: int


@dataclass(frozen=True)
class Query:
    # Those that something in the base has. Their weights add up to 1.
    terms: dict[str, Term]
    # The terms that each entity and property stands for.
    entities: dict[int, set[str]]
    properties: dict[str, set[str]]
    # Words that the base does not have, and the words of names that they were taken for.
    typos: dict[str, str]


def read_query(base: Base, moment: datetime, text: str, entries: int, forgiving: bool = True) -> Query:
    text = plain(text)
    terms = terms_for(base.id, set(words_of(text)) - _OF_QUESTIONS or words_of(text))
    counts = dict(rows(_COUNTS, [list(terms.values())]))
    entities, has_whole_name = _named(base, moment, text, terms)
    properties = {
        key: shared for key, own in _property_terms(base.id, ontology_of(base)) if (shared := own & {*terms.values()})
    }
    known = set(counts).union(*entities.values(), *properties.values())
    typos: dict[str, str] = {}
    if not has_whole_name:
        for typed, word, entity in _in_names(base, moment, [word for word in terms if terms[word] not in known]):
            if typed == word:
                entities.setdefault(entity, set()).add(terms[word])
                known.add(terms[word])
            elif forgiving and len(typed) >= _SHORTEST_TYPO:
                typos.setdefault(typed, word)
    if typos:
        respelt = UNIT.sub(lambda word: typos.get(word[0], word[0]), text)
        return replace(read_query(base, moment, respelt, entries, forgiving=False), typos=typos)
    weights = {
        term: _rarity(counts.get(term, 1), entries) * (_CHARACTER_WEIGHT if is_unspaced(word) and not word[1:] else 1)
        for word, term in sorted(terms.items())
        if term in known
    }
    total = sum(weights.values())
    weighed = {term: Term(weight / total, counts.get(term, 0)) for term, weight in weights.items()}
    return Query(weighed, entities, properties, {})


def _rarity(count: int, entries: int) -> float:
    """Inverse document frequency. It stays well above 0, since in a small base every word is common."""
    return math.log(2 + entries / count)


def _named(base: Base, moment: datetime, text: str, terms: dict[str, str]) -> tuple[dict[int, set[str]], bool]:
    """Read from the ledger itself, so it waits for no indexing. Also says whether any name was given whole."""
    units = [unit.span() for unit in UNIT.finditer(text)]
    phrases = {text[start:end] for n, (start, _) in enumerate(units) for _, end in units[n : n + _UNITS_OF_A_NAME]}
    sql = _NAMED.format(plain=Plain.template % {"expressions": "folded"}, identities=recorded_at(Identity, moment))
    found: dict[str, list[tuple[int, bool]]] = defaultdict(list)
    for phrase, entity, is_whole in rows(sql, [list(phrases | {text}), base.id, _NAMESAKES + 1]):
        found[phrase].append((entity, is_whole))

    entities: dict[int, set[str]] = {}
    whole_names: list[str] = []
    for phrase in sorted(found, key=lambda phrase: (-len(phrase), phrase)):
        own = {terms[word] for word in words_of(phrase) if word in terms}
        whole = [entity for entity, is_whole in found[phrase] if is_whole]
        begun = [entity for entity, _ in found[phrase]] if len(found[phrase]) <= _NAMESAKES else []
        # "will" and "it" are names only where nothing else is asked for.
        if (own or not terms) and not any(f" {phrase} " in f" {name} " for name in whole_names):
            whole_names += [phrase] if whole else []
            for entity in whole or begun:
                if entity in entities or len(entities) < _MOST_ENTITIES:
                    entities.setdefault(entity, set()).update(own)
    return entities, bool(whole_names)


@lru_cache(maxsize=64)
def _property_terms(base_id: int, ontology: Ontology) -> list[tuple[str, set[str]]]:
    words = {key: words_of(" ".join(wording_of(ontology, key))) for key in ontology.properties}
    terms = terms_for(base_id, (word for own in words.values() for word in own))
    return [(key, {terms[word] for word in own if word in terms}) for key, own in words.items()]


def _in_names(base: Base, moment: datetime, unknown: list[str]) -> Iterator[tuple[str, str, int]]:
    """A word that the index lacks may be in a new name, or misspelt. Yields it with a name's word and its entity."""
    for typed in sorted(word for word in unknown if len(word) >= _SHORTEST_SOUGHT and word.isalpha())[:_MOST_SOUGHT]:
        for match in look_up(base, moment, typed, limit=3):
            slips, word = min((slips_between(typed, word), word) for word in words_of(match.name))
            if slips < math.inf:
                yield typed, word, match.entity.entity_id
