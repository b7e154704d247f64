"""The part of a base's facts that a derivation has looked at."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Protocol

from kb.ledger.derivation.runs import Run, Target, Triple
from kb.ledger.slots import Slot

_FEW = 8


class Source(Protocol):
    def load(self, slots: Collection[Slot]) -> Iterable[tuple[Triple, Run | None]]:
        """What is stored there, each row once ever. No run for a triple that is derived but contradicted."""

    def sizes(self, slots: Collection[Slot]) -> dict[Slot, int]:
        """How many facts each holds. It need not count far."""


def slot_of(triple: Triple) -> Slot:
    return Slot(triple.property, triple.subject, triple.target if isinstance(triple.target, int) else None)


class Triples:
    """A set of them, by either end."""

    def __init__(self) -> None:
        self.targets: dict[tuple[str, int], set[Target]] = defaultdict(set)
        self.subjects: dict[tuple[str, Target], set[int]] = defaultdict(set)

    def note(self, triple: Triple) -> None:
        key, subject, target = triple
        self.targets[key, subject].add(target)
        self.subjects[key, target].add(subject)

    def drop(self, triple: Triple) -> None:
        key, subject, target = triple
        self.targets[key, subject].remove(target)
        self.subjects[key, target].remove(subject)


class Graph(Triples):
    def __init__(self, source: Source) -> None:
        super().__init__()
        self.source = source
        self.asserted: dict[Triple, list[Run]] = defaultdict(list)
        self.derived: dict[Triple, list[Run]] = defaultdict(list)
        self.loaded: set[Slot] = set()

    def has(self, slot: Slot) -> bool:
        key, subject, target = slot
        return not self.loaded.isdisjoint((slot, (key, subject, None), (key, None, target)))

    def need(self, slots: Iterable[Slot]) -> None:
        missing = {slot for slot in set(slots) if not self.has(slot)}
        if not missing:
            return
        self.loaded |= missing
        for triple, run in self.source.load(missing):
            self.note(triple)
            stored = self.asserted[triple] if run and not run.steps else self.derived[triple]
            if run:
                stored.append(run)

    def smallest(self, choices: list[list[Slot]]) -> list[Slot]:
        """The smallest slot of each choice. The source is asked only where no small one is at hand."""
        sizes = {slot: self._size(slot) for slot in {slot for slots in choices for slot in slots} if self.has(slot)}
        in_doubt = (
            slots for slots in choices if len(slots) > 1 and all(sizes.get(slot, _FEW) >= _FEW for slot in slots)
        )
        if unknown := {slot for slots in in_doubt for slot in slots if slot not in sizes}:
            sizes |= self.source.sizes(unknown)
        return [min(slots, key=lambda slot: sizes.get(slot, _FEW)) for slots in choices]

    def _size(self, slot: Slot) -> int:
        key, subject, target = slot
        return len(self.targets[key, subject] if subject else self.subjects[key, target or 0])

    def triples(self, slot: Slot) -> list[Triple]:
        """Of a slot with one end."""
        key, subject, target = slot
        if subject:
            return [Triple(key, subject, other) for other in self.targets[key, subject]]
        return [Triple(key, other, target or 0) for other in self.subjects[key, target or 0]]

    def runs(self, triple: Triple) -> list[Run]:
        return [*self.asserted.get(triple, ()), *self.derived.get(triple, ())]
