"""Finding an entity by a name that may be partial, misspelt or another one of its names."""

import math
import re
from contextlib import AbstractContextManager
from datetime import datetime
from operator import itemgetter
from typing import NamedTuple

from django.db.models import QuerySet
from django.db.models.functions import Collate
from rapidfuzz.distance import OSA

from kb.ask.search.progress import progress_of
from kb.ask.search.sql import planning
from kb.ask.search.vectors import model_with, nearest, scanning
from kb.ask.search.words import UNIT
from kb.inputs import MAX_NAME
from kb.ledger.queries import find_entities
from kb.ledger.sql import recorded_at, rows
from kb.models import Base, Identity
from kb.models.spelling import Plain
from kb.names import fold, plain

_CANDIDATES = 300
# Shares of the typed name's trigrams. The strict one comes first, so that weak candidates cannot crowd out good ones.
_SHARED_TRIGRAMS = (0.6, 0.4, 0.2)
_DIGITS = re.compile(r"\d+")
_NEIGHBOURS = """
    SELECT entity, entity_id, similarity FROM unnest(%(entities)s::bigint[]) entity,
        LATERAL (
            SELECT vector FROM kb_entry e JOIN kb_embedding v USING (base_id, digest)
            WHERE e.alias_id = entity AND base_id = %(base)s AND v.model_id = %(model)s AND is_name LIMIT 1
        ) own,
        LATERAL {near} near,
        LATERAL (SELECT alias_id FROM kb_entry WHERE base_id = %(base)s AND digest = near.digest OFFSET 0) e,
        LATERAL (SELECT entity_id FROM {identities} i WHERE alias_id = e.alias_id AND own_name OFFSET 0) i
    WHERE entity_id <> entity
"""


class Match(NamedTuple):
    entity: Identity
    # The one of its names that matched.
    name: str
    # 1 for the same name, 0.98 but for accents or punctuation, from 0.8 for part of a name, and less for a typo.
    score: float


def look_up(base: Base, moment: datetime, name: str, limit: int = 10) -> list[Match]:
    """The best first. Misspellings are looked for only when no name has these very words."""
    wanted = plain(name)
    if not wanted or len(name) > MAX_NAME:
        return []
    identities = Identity.objects.as_of(moment).filter(base=base)
    names = identities.alias(plain=Plain("folded"), ordered=Collate(Plain("folded"), "C"))
    best: dict[int, tuple[float, str]] = {}

    def consider(candidates: QuerySet[Identity]) -> None:
        for entity, found in candidates.values_list("entity_id", "name")[: _CANDIDATES + limit]:
            if score := likeness(name, found):
                best[entity] = max(best.get(entity, (0, "")), (score, found))

    consider(names.filter(ordered__gte=wanted, ordered__lt=f"{wanted}\U0010ffff").order_by("ordered"))
    if len(best) < limit:
        with _matching_trigrams(1):
            consider(names.filter(plain__contains=wanted))
    for share in _SHARED_TRIGRAMS:
        if not best:
            with _matching_trigrams(share):
                consider(names.filter(plain__trigram_word_similar=wanted))
    ranked = sorted(best, key=lambda entity: (-best[entity][0], best[entity][1], entity))[:limit]
    entities = find_entities(base, moment).filter(alias_id__in=ranked).select_related("alias")
    named = {entity.entity_id: entity for entity in entities}
    return [Match(named[entity], best[entity][1], round(best[entity][0], 3)) for entity in ranked]


def likeness(typed: str, name: str) -> float:
    """A Match's score, or 0."""
    if fold(typed) == fold(name):
        return 1
    typed, name = plain(typed), plain(name)
    asked, words = UNIT.findall(typed), UNIT.findall(name)
    if typed == name or (asked and "".join(asked) == "".join(words)):
        return 0.98
    share = min(1, len(typed) / len(name))
    if asked and set(asked) <= set(words):
        return 0.85 + 0.1 * share
    if typed in name:
        return 0.8 + 0.05 * share
    slips = [min((slips_between(one, word) for word in words), default=math.inf) for one in asked]
    fewest = min(slips_between(typed, name), sum(slips) if asked else math.inf)
    return 0 if fewest == math.inf else 0.7 * (1 - fewest / len(typed)) + 0.09 * share


def slips_between(typed: str, word: str) -> float:
    """Letters added, dropped, changed or swapped. Infinite when too many for a typo, or when a digit differs."""
    slips = OSA.distance(typed, word)
    allowed = 0 if max(len(typed), len(word)) < 4 else 1 if len(typed) < 8 else 2
    return slips if slips <= allowed and _DIGITS.findall(typed) == _DIGITS.findall(word) else math.inf


def _matching_trigrams(share: float) -> AbstractContextManager[None]:
    """The planner would read through a base's names in the hope of enough matches early on."""
    return planning({"pg_trgm.word_similarity_threshold": share, "enable_indexscan": "off"})


def neighbours(
    base: Base, moment: datetime, entities: list[int], limit: int = 10
) -> dict[int, list[tuple[int, float]]]:
    """For each entity that is embedded, those whose names mean most nearly the same, with their similarity."""
    model_id = progress_of(base).model_id
    if not (model_id and entities):
        return {}
    near = nearest(base, model_with(model_id), "own.vector", 10 * limit, is_name=True)
    with scanning():
        found = rows(
            _NEIGHBOURS.format(near=near, identities=recorded_at(Identity, moment)),
            {"entities": entities, "base": base.id, "model": model_id},
        )
    alike: dict[int, dict[int, float]] = {}
    for entity, other, similarity in sorted(found, key=itemgetter(2), reverse=True):
        alike.setdefault(entity, {}).setdefault(other, similarity)
    return {entity: list(others.items())[:limit] for entity, others in alike.items()}
