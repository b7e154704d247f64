"""Compares a batch of new names with their candidates, and stores the pairs."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from django.db.models import Q

from governance.duplicates.candidates import Named, candidates_for
from governance.duplicates.likeness import SCORES, is_generic, is_same, signal_between
from governance.duplicates.names import parse
from governance.duplicates.standing import could_be_one, entities_of, refresh
from governance.models import Pair
from kb.ask.search.lookup import neighbours
from kb.models import Base, Identity
from kb.names import fold
from kb.ontology.schema import Ontology
from kb.ontology.store import ontology_of

# An entity gets no more open pairs than this, or twice as many of those whose names are as good as equal.
MOST_PAIRS = 5
_AS_GOOD_AS_EQUAL = SCORES["same_name"]
# The cosine of two names' embeddings.
_CLOSE_IN_MEANING = 0.85
# How far the next nearest must be behind. In a family of Smiths, each is close to all the others.
_LEAD = 0.05
COLUMNS = ("alias_id", "entity_id", "class_key", "name", "own_name")


class Likeness(NamedTuple):
    one: int
    other: int
    signal: str


def by_spelling(base: Base, names: Sequence[Named]) -> Iterator[Likeness]:
    ontology, candidates = ontology_of(base), candidates_for(base.id, names)
    known = _names_of({*(alias for found in candidates.values() for alias in found), *(one.alias for one in names)})
    for one, aliases in candidates.items():
        for other in (other for alias in aliases for other in known[alias] if other.entity != one.entity):
            if one.own_name and other.own_name:
                signal = _between_own_names(one, other, ontology)
            else:
                signal = "other_name" if _share_a_name(one, other, known) else None
            if signal:
                yield Likeness(one.alias, other.alias, signal)


def by_meaning(base: Base, names: Sequence[Named]) -> Iterator[Likeness]:
    """Each name's nearest neighbour only. Numbered names are left out: to a model, a whole series means the same."""
    asked = [one.entity for one in names if one.own_name and one.alias == one.entity and not parse(one.name).numbers]
    found = neighbours(base, base.head, asked, limit=2)
    nearest = {one: other for one, alike in found.items() if (other := _standing_out(alike))}
    entities = entities_of(nearest.values())
    for one, other in nearest.items():
        if other in entities and not parse(entities[other].name).numbers:
            yield Likeness(one, other, "meaning")


def _standing_out(nearest: Sequence[tuple[int, float]]) -> int | None:
    (entity, best), (_, second) = [*nearest, (0, 0.0), (0, 0.0)][:2]
    return entity if best >= max(_CLOSE_IN_MEANING, second + _LEAD) else None


def store(base: Base, likenesses: Iterable[Likeness]) -> None:
    """Under the base's lock. The likeliest come first, in case an entity has too many."""
    found = sorted(
        {Likeness(min(one, other), max(one, other), signal) for one, other, signal in likenesses},
        key=lambda likeness: (-SCORES[likeness.signal], likeness),
    )
    if not found:
        return
    ontology, entities = ontology_of(base), entities_of(end for likeness in found for end in likeness[:2])
    ids = {entity.id for entity in entities.values()}
    opened = Pair.objects.filter(Q(entity_id__in=ids) | Q(into_id__in=ids)).values_list("entity_id", "into_id")
    paired = {frozenset(two) for two in opened}
    counts = Counter(entity for two in paired for entity in two)
    stored = {(pair.one_id, pair.other_id): pair for pair in Pair.objects.filter(other_id__in=entities)}
    pairs: dict[tuple[int, int], Pair] = {}
    for one, other, signal in found:
        if not (one in entities and other in entities and could_be_one(entities[one], entities[other], ontology)):
            continue
        earlier = pairs.get((one, other)) or stored.get((one, other))
        if earlier and earlier.score >= SCORES[signal]:
            continue
        if (two := frozenset((entities[one].id, entities[other].id))) not in paired:
            room = MOST_PAIRS * (2 if SCORES[signal] >= _AS_GOOD_AS_EQUAL else 1)
            if any(counts[entity] >= room for entity in two):
                continue
            paired.add(two)
            counts.update(two)
        pairs[one, other] = Pair(base=base, one_id=one, other_id=other, signal=signal, score=SCORES[signal])
    Pair.objects.bulk_create(
        pairs.values(), update_conflicts=True, unique_fields=["one", "other"], update_fields=["signal", "score"]
    )
    refresh(base, {other for _, other in pairs})


def _names_of(aliases: set[int]) -> dict[int, list[Named]]:
    names: dict[int, list[Named]] = defaultdict(list)
    for row in Identity.objects.current().filter(alias_id__in=aliases).values_list(*COLUMNS):
        names[row[0]].append(Named(*row))
    return names


def _between_own_names(one: Named, other: Named, ontology: Ontology) -> str | None:
    if not ontology.related(one.class_key, other.class_key):
        return None
    if fold(one.name) == fold(other.name):
        return "same_name"
    lineage = ontology.lineage(one.class_key) | ontology.lineage(other.class_key)
    return signal_between(parse(one.name), parse(other.name), are_people="person" in map(str.casefold, lineage))


def _share_a_name(one: Named, other: Named, known: dict[int, list[Named]]) -> bool:
    shared = parse(one.name)
    if is_generic(shared) or not is_same(shared, parse(other.name)):
        return False
    # Two people who are each called by the surname that they share have nothing else in common.
    own = [parse(name.name) for alias in (one.alias, other.alias) for name in known[alias] if name.own_name]
    return not all(set(shared.words) < set(name.words) for name in own)
