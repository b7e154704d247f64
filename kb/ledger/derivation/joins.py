"""The runs that a join gives a triple. In a clique every entity is a middle, and few need be tried."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from operator import add, itemgetter

from kb.ledger.derivation.axioms import Join
from kb.ledger.derivation.graph import Graph
from kb.ledger.derivation.runs import Days, Run, Target, Triple, joined, without


class _Side:
    """One property's facts at one end: the fewest steps to each other end, and days that enclose them all."""

    __slots__ = ("days", "steps")

    def __init__(self) -> None:
        self.steps: dict[Target, int] = {}
        self.days: Days = (2**31, 0)

    def note(self, end: Target, run: Run) -> None:
        self.steps[end] = min(run.steps, self.steps.get(end, run.steps))
        if run.first < self.days[0] or run.last > self.days[1]:
            self.days = min(self.days[0], run.first), max(self.days[1], run.last)


class Joins:
    """Its sides are bounds: a run that has since gone costs a look, and changes no result."""

    def __init__(self, graph: Graph, properties: set[str]) -> None:
        self.graph, self.properties = graph, properties
        self._onward: dict[tuple[str, Target], _Side] = defaultdict(_Side)
        self._backward: dict[tuple[str, Target], _Side] = defaultdict(_Side)
        for held in (graph.asserted, graph.derived):
            for triple, runs in held.items():
                self.note(triple, runs)

    def note(self, triple: Triple, runs: list[Run]) -> None:
        key, subject, target = triple
        for run in runs if key in self.properties else ():
            self._onward[key, subject].note(target, run)
            self._backward[key, target].note(subject, run)

    def candidates(self, step: Join, triple: Triple) -> list[Run]:
        """All but those that lose on every day to an asserted fact or to a run of fewer steps."""
        onward, backward = self._onward[step.first, triple.subject], self._backward[step.second, triple.target]
        middles = list(onward.steps.keys() & backward.steps.keys())
        possible = max(onward.days[0], backward.days[0]), min(onward.days[1], backward.days[1])
        lengths = map(add, map(onward.steps.__getitem__, middles), map(backward.steps.__getitem__, middles))
        found: list[Run] = []
        asserted = self.graph.asserted.get(triple, [])
        for length, alike in groupby(sorted(zip(lengths, middles, strict=True), key=itemgetter(0)), itemgetter(0)):
            if (found or asserted) and not without(
                possible, (run[:2] for run in asserted + found if run.steps <= length)
            ):
                break
            found += (run for _, middle in alike for run in self._through(step, triple, middle))
        return found

    def _through(self, step: Join, triple: Triple, middle: Target) -> Iterator[Run]:
        assert isinstance(middle, int), "it is some fact's subject"
        others = self.graph.runs(Triple(step.second, middle, triple.target))
        for one in self.graph.runs(Triple(step.first, triple.subject, middle)):
            yield from filter(None, (joined(one, other, step.axiom) for other in others))
