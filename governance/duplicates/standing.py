"""Keeps each pair open or closed as its entities now stand. It runs under the base's lock."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from governance.duplicates.names import parse
from governance.models import Pair
from kb.ledger.apart import kept_apart
from kb.ledger.sql import rows
from kb.models import Base
from kb.ontology.schema import Ontology
from kb.ontology.store import ontology_of

# With these, a longer name is not a fuller one, so the older entity's name stays.
_OF_EQUALS = ("spelling", "typo", "similar", "meaning")

_PAIRS = """
    SELECT DISTINCT pair.* FROM (
        SELECT unnest(%(aliases)s::bigint[]) id
        UNION
        SELECT member.alias_id FROM unnest(%(aliases)s::bigint[]) alias,
            LATERAL (SELECT entity_id FROM kb_identity WHERE alias_id = alias AND recorded_to IS NULL OFFSET 0) one,
            LATERAL (
                SELECT alias_id FROM kb_identity WHERE entity_id = one.entity_id AND recorded_to IS NULL OFFSET 0
            ) member
    ) alias, LATERAL (
        SELECT * FROM governance_pair WHERE one_id = alias.id
        UNION ALL SELECT * FROM governance_pair WHERE other_id = alias.id OFFSET 0
    ) pair
"""
_ENTITIES = """
    SELECT alias, entity_id, class_key, (SELECT name FROM kb_alias WHERE id = entity_id), EXISTS (
        SELECT FROM kb_identity member WHERE entity_id = one.entity_id AND recorded_to IS NULL
            AND (SELECT key FROM kb_alias WHERE id = member.alias_id) <> '' OFFSET 0
    ) FROM unnest(%s::bigint[]) alias, LATERAL (
        SELECT entity_id, class_key FROM kb_identity
        WHERE alias_id = alias AND own_name AND recorded_to IS NULL OFFSET 0
    ) one
"""
_OTHER_NAMES = "SELECT alias_id FROM kb_identity WHERE alias_id = ANY(%s) AND recorded_to IS NULL AND NOT own_name"


class Entity(NamedTuple):
    id: int
    class_key: str
    name: str
    has_key: bool


def entities_of(aliases: Iterable[int]) -> dict[int, Entity]:
    """By alias, for those that are still mentioned."""
    return {alias: Entity(*entity) for alias, *entity in rows(_ENTITIES, [list(set(aliases))])}


def could_be_one(one: Entity, other: Entity, ontology: Ontology) -> bool:
    return not (one.has_key and other.has_key) and ontology.related(one.class_key, other.class_key)


def refresh(base: Base, aliases: Collection[int]) -> None:
    """Of the pairs that touch those aliases' entities. Two entities have one open pair at most: their likeliest."""
    pairs = sorted(Pair.objects.raw(_PAIRS, {"aliases": list(aliases)}), key=lambda pair: (-pair.score, pair.id))
    if not pairs:
        return
    ontology, ends = ontology_of(base), [end for pair in pairs for end in (pair.one_id, pair.other_id)]
    entities = entities_of(ends)
    otherwise_named = {alias for (alias,) in rows(_OTHER_NAMES, [ends])}
    settled = kept_apart({entity.id for entity in entities.values()})
    changed = []
    for pair in pairs:
        one, other = entities.get(pair.one_id), entities.get(pair.other_id)
        # The document that gave the other name may be gone, while both entities stay.
        has_grounds = pair.signal != "other_name" or not otherwise_named.isdisjoint((pair.one_id, pair.other_id))
        sides: tuple[int | None, ...] = (None, None)
        if one and other and one != other and has_grounds and could_be_one(one, other, ontology):
            if (both := frozenset((one.id, other.id))) not in settled:
                fullness = {side.id: _fullness(side, pair.signal, ontology) for side in (one, other)}
                sides = tuple(sorted(fullness, key=fullness.__getitem__))
            settled.add(both)
        if sides != (pair.entity_id, pair.into_id):
            pair.entity_id, pair.into_id = sides
            changed.append(pair)
    Pair.objects.bulk_update(changed, ["entity", "into"], batch_size=200)


def _fullness(entity: Entity, signal: str, ontology: Ontology) -> tuple[int, ...]:
    lengths = () if signal in _OF_EQUALS else (len(parse(entity.name).letters), len(entity.name))
    return *lengths, entity.has_key, len(ontology.lineage(entity.class_key)), -entity.id
