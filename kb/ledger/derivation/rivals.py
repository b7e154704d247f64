"""What stands against a derived fact of a one-value property."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping
from itertools import accumulate

from kb.ledger.derivation.axioms import Axioms
from kb.ledger.derivation.graph import Graph
from kb.ledger.derivation.runs import Run, Triple
from kb.ledger.slots import Slot
from kb.ledger.timeline import claims


def rival_slots(axioms: Axioms, triple: Triple) -> list[Slot]:
    if triple.property not in axioms.giving:
        return []
    return claims.rival_slots(axioms.ontology.properties[triple.property], triple.subject, triple.target)


class Rivals:
    """An index of runs that no longer change, by slot and day."""

    def __init__(self, axioms: Axioms, graph: Graph, runs: Mapping[Triple, list[Run]]) -> None:
        self.axioms, self.graph, self.runs = axioms, graph, runs
        self._slots: dict[Slot, tuple[list[tuple[Run, Triple]], list[int]]] = {}

    def against(self, triple: Triple, runs: list[Run]) -> Iterator[Run]:
        """The runs of its rivals that share a day with any of these. One may come several times."""
        slots = rival_slots(self.axioms, triple)
        return (rival for slot in slots for run in runs for rival, of in self._sharing(slot, run) if of != triple)

    def _sharing(self, slot: Slot, run: Run) -> Iterator[tuple[Run, Triple]]:
        if slot not in self._slots:
            held = ((one, triple) for triple in self.graph.triples(slot) for one in self.runs.get(triple, ()))
            ordered = sorted(held, key=lambda pair: pair[0].first)
            self._slots[slot] = ordered, list(accumulate((one.last for one, _ in ordered), max))
        ordered, reach = self._slots[slot]
        for index in range(bisect_left(reach, run.first), len(ordered)):
            if ordered[index][0].first > run.last:
                return
            if ordered[index][0].last >= run.first:
                yield ordered[index]
