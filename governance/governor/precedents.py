"""What people lately decided in a queue, and which of those decisions bear on an item."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass

from governance.governor.items import KINDS, Item
from governance.governor.words import telling_words
from governance.models import Topic
from governance.people import by_people
from kb.models import Action, Alias, Base, Identity, Statement
from kb.switches import GOVERNOR

# Of each kind of action, so many are searched for one that bears on an item.
SEARCHED = 100
RECENT, MOST_SHOWN = 3, 8
_LONGEST = 200


@dataclass(frozen=True)
class Precedent:
    action: int
    kind: str
    # The person took back the governor's action of that kind.
    is_revert: bool
    summary: str
    why: str
    # It bears on the items that share one of these.
    matters: frozenset[Hashable]

    def __str__(self) -> str:
        said = f"{'reverted ' if self.is_revert else ''}{self.kind}: {self.summary[:_LONGEST]}"
        return f"{said}. Reason: {self.why[:_LONGEST]}" if self.why else said

    def bears_on(self, item: Item) -> bool:
        return not self.matters.isdisjoint(_matters_of(item))

    def supports(self, kind: str) -> bool:
        return kind == self.kind and not self.is_revert

    def opposes(self, kind: str) -> bool:
        return (kind == self.kind) == self.is_revert


def precedents(base: Base, topic: str) -> list[Precedent]:
    """The latest first. An agent's own decisions are never among them."""
    standing = by_people(base).select_related("reverts").order_by("-at")
    reverts = standing.filter(kind="revert", reverts__agent=GOVERNOR, reverts__kind__in=KINDS[topic])
    first, *others = [found[:SEARCHED] for found in (reverts, *(standing.filter(kind=kind) for kind in KINDS[topic]))]
    ids = first.values_list("id").union(*(found.values_list("id") for found in others))
    actions = list(standing.filter(id__in=[found for (found,) in ids]))
    about = [action.reverts or action for action in actions]
    matters = _of_pairs(about) if topic == Topic.DUPLICATES else _of_facts(base, about)
    return [
        Precedent(action.id, subject.kind, subject is not action, subject.summary, action.why, frozenset(matter))
        for action, subject, matter in zip(actions, about, matters, strict=True)
    ]


def to_show(known: Sequence[Precedent], items: Sequence[Item]) -> list[Precedent]:
    bearing = [precedent for precedent in known if any(precedent.bears_on(item) for item in items)]
    return list(dict.fromkeys([*bearing[: MOST_SHOWN - RECENT], *known[:RECENT]]))


def _matters_of(item: Item) -> Iterable[Hashable]:
    if item.pair:
        return _difference(item.pair["entity"]["name"], item.pair["into"]["name"])
    return {(fact.view["property"], entity) for fact in item.facts for entity in item.aliases}


def _difference(one: str, other: str) -> set[Hashable]:
    """Pairs are alike when they have the same names, or their names differ by the same words."""
    differing = telling_words(one) ^ telling_words(other)
    return {frozenset((one, other)), *([frozenset(differing)] if differing else [])}


def _of_pairs(actions: Sequence[Action]) -> list[set[Hashable]]:
    sides = [
        [side[0] for side in action.arguments.values() if isinstance(side, list) and side][:2] for action in actions
    ]
    names = dict(Alias.objects.filter(id__in={side for both in sides for side in both}).values_list("id", "name"))
    return [_difference(names[both[0]], names[both[-1]]) if both else set() for both in sides]


def _of_facts(base: Base, actions: Sequence[Action]) -> list[set[Hashable]]:
    """Facts are alike when they have the same property and an end in common."""
    # A `keep_both` names one fact's claims and then the other's.
    named = [{action.claims[0], action.claims[-1]} if action.claims else set() for action in actions]
    statements = Statement.objects.filter(base=base, claim__in={claim for claims in named for claim in claims})
    said = list(statements.exclude(property="").values_list("claim", "property", "subject", "object"))
    # A statement keeps the names that it was made with, and an item has the entities that they now belong to.
    identities = Identity.objects.current().filter(alias_id__in={end for row in said for end in row[2:] if end})
    entities = dict(identities.values_list("alias_id", "entity_id"))
    ends = {claim: {(key, entities.get(end, end)) for end in both if end} for claim, key, *both in said}
    return [{end for claim in claims for end in ends.get(claim, ())} for claims in named]
