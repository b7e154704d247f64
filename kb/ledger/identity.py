"""Which aliases are one entity. Plain Python, like the timeline."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from kb.ontology.schema import Ontology

# For an alias, those that it was kept apart from.
Apart = Mapping[int, set[int]]


class Name(NamedTuple):
    """An alias that some counting statement mentions."""

    id: int
    folded: str
    class_key: str
    key: str
    split_off: bool


class Merge(NamedTuple):
    """Each side is the first of its aliases that is still mentioned."""

    entity: Sequence[int]
    into: Sequence[int]


class Split(NamedTuple):
    aliases: frozenset[int]
    documents: frozenset[int]
    into: int


@dataclass(slots=True, eq=False)
class Entity:
    id: int
    class_key: str
    key: str
    members: list[Name]


def after_splits(alias: int, document: int | None, splits: Sequence[Split]) -> int:
    """The alias that a mention reads as. `splits` are in log order."""
    for split in splits:
        if alias in split.aliases and document in split.documents:
            alias = split.into
    return alias


def resolve(names: Iterable[Name], merges: Iterable[Merge], apart: Apart, ontology: Ontology) -> dict[int, Entity]:
    """The entity of each alias. `names` must include all that share a name, a key or a merge with any of them."""
    entities = {member.id: entity for entity in _by_key_and_name(names, apart, ontology) for member in entity.members}
    # An entity that nothing mentions any more still links those that were merged with it.
    absent: dict[int, Entity] = {}
    joined: dict[Entity, Entity] = {}

    def standing(side: Sequence[int]) -> Entity:
        entity = next((entities[alias] for alias in side if alias in entities), None)
        entity = entity or absent.setdefault(side[0], Entity(0, "", "", []))
        while entity in joined:
            entity = joined[entity]
        return entity

    for gone, kept in (map(standing, merge) for merge in merges):
        if gone is not kept and not (gone.key and kept.key):
            if not kept.members:
                kept.id, kept.class_key = gone.id, gone.class_key
            kept.key = kept.key or gone.key
            kept.members += gone.members
            joined[gone] = kept
    return {alias: standing([alias]) for alias in entities}


def _by_key_and_name(names: Iterable[Name], apart: Apart, ontology: Ontology) -> list[Entity]:
    entities: list[Entity] = []
    keyed: dict[str, Entity] = {}
    called: dict[str, dict[Entity, Name]] = defaultdict(dict)

    def order(name: Name) -> tuple[int, str, int]:
        return -len(ontology.lineage(name.class_key)), name.class_key, name.id

    # Keys first, then the most specific classes: a general mention must see every entity that it could be.
    for name in sorted(names, key=lambda name: (not name.key, order(name))):
        if name.split_off:
            fitting = []
        elif name.key:
            fitting = [keyed[name.key]] if name.key in keyed else []
        else:
            namesakes = called[name.folded].items()
            fitting = [entity for entity, known in namesakes if ontology.related(name.class_key, known.class_key)]
        # It may have fitted two when it was kept apart from the one that is left.
        barred = () if name.key else apart.get(name.id)
        if len(fitting) == 1 and not (barred and any(member.id in barred for member in fitting[0].members)):
            entity = fitting[0]
        else:
            entity = Entity(name.id, name.class_key, name.key, [])
            entities.append(entity)
        entity.members.append(name)
        if name.key:
            keyed[name.key] = entity
        if not name.split_off:
            called[name.folded][entity] = min(name, called[name.folded].get(entity, name), key=order)
    for entity in entities:
        # The oldest alias gives the id, so that a later, more specific mention does not change it.
        entity.id = min(entity.members, key=lambda name: (not name.key, name.id)).id
        entity.class_key = min(entity.members, key=order).class_key
    return entities
