"""Finds the triples that a change can reach, forgets them, and derives them again from all the rest."""

from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from operator import and_, sub
from typing import Any

from kb.errors import Invalid
from kb.ledger.derivation.axioms import Axioms, Join, Restate
from kb.ledger.derivation.graph import Graph, Triples, slot_of
from kb.ledger.derivation.joins import Joins
from kb.ledger.derivation.rivals import Rivals, rival_slots
from kb.ledger.derivation.runs import Run, Triple, best_for_each_day, restated, without
from kb.ledger.slots import Slot

MAX_REACHED = 1_000_000
# Given the ends that may follow and those in some set of triples: `sub` for the new ones, `and_` for the others.
Pick = Callable[[set[Any], set[Any]], set[Any]]


@dataclass(slots=True)
class Derived:
    """For every triple that was reached, what now holds of it."""

    holds: dict[Triple, list[Run]] = field(default_factory=dict)
    # Runs that do not land, each with the asserted fact that it would contradict.
    contradicts: dict[Triple, list[tuple[Run, int]]] = field(default_factory=dict)
    # Runs that share a day with a derived rival. Neither is the better, so both land as disputed.
    contested: set[tuple[Triple, Run]] = field(default_factory=set)


def derive(axioms: Axioms, graph: Graph, reached: Collection[Triple]) -> Derived:
    """Those triples anew, from what is stored of all others."""
    _load_premises(axioms, graph, reached)
    # Starting from nothing, a cycle cannot keep itself alive.
    graph.derived.update((triple, []) for triple in reached)
    found, asserted, joins = Derived(), Rivals(axioms, graph, graph.asserted), Joins(graph, axioms.joined)
    queue, settled = deque(reached), Triples()
    while queue:
        triple = queue.popleft()
        settled.note(triple)
        runs = best_for_each_day(list(_candidates(axioms, graph, joins, triple)), graph.asserted.get(triple, ()))
        runs, found.contradicts[triple] = _set_apart(runs, set(asserted.against(triple, runs)))
        found.holds[triple] = runs
        if runs != graph.derived[triple]:
            graph.derived[triple] = runs
            joins.note(triple, runs)
            for user in dict.fromkeys(_consequences(axioms, graph, triple, and_, settled)):
                settled.drop(user)
                queue.append(user)

    derived = Rivals(axioms, graph, graph.derived)
    for triple, runs in found.holds.items():
        found.contested.update((triple, run) for run in runs if any(derived.against(triple, [run])))
    return found


def reach(axioms: Axioms, graph: Graph, changed: Iterable[Triple]) -> list[Triple]:
    """Everything that may follow from them, or followed before, whatever the dates. Nearest first."""
    reached: dict[Triple, None] = {}
    known = Triples()
    contested: set[Slot] = set()

    def new(triples: Iterable[Triple]) -> list[Triple]:
        found = list(dict.fromkeys(triple for triple in triples if triple not in reached))
        for triple in found:
            reached[triple] = None
            known.note(triple)
        if len(reached) > MAX_REACHED:
            raise Invalid(f"the axioms would derive more than {MAX_REACHED:,} facts in one change")
        return found

    frontier = new(changed)
    while frontier:
        for triple in frontier:
            graph.note(triple)
        graph.need(slot for triple in frontier for slot in _neighbourhood(axioms, triple))
        slots = {slot for triple in frontier for slot in rival_slots(axioms, triple)} - contested
        contested |= slots
        rivals = new(rival for slot in slots for rival in graph.triples(slot) if rival in graph.derived)
        frontier = rivals + [head for one in frontier for head in new(_consequences(axioms, graph, one, sub, known))]
    return list(reached)


def one_step_on(axioms: Axioms, graph: Graph, stored: Collection[Triple]) -> list[Triple]:
    """Those, and all that may follow in one step from one of them as its first premise."""
    known = Triples()
    for triple in stored:
        known.note(triple)
    found = dict.fromkeys(stored)
    graph.need(slot for triple in stored for slot in _onward_slots(axioms, triple))
    for triple in stored:
        for head in list(_onward(axioms, graph, triple, sub, known)):
            found[head] = None
            known.note(head)
    for triple in found:
        graph.note(triple)
    graph.need(slot for triple in found for slot in rival_slots(axioms, triple))
    return list(found)


def _onward_slots(axioms: Axioms, triple: Triple) -> Iterator[Slot]:
    for step in axioms.using.get(triple.property, ()):
        if isinstance(step, Join) and step.first == triple.property and isinstance(triple.target, int):
            yield Slot(step.second, triple.target, None)


def _neighbourhood(axioms: Axioms, triple: Triple) -> Iterator[Slot]:
    yield from rival_slots(axioms, triple)
    yield from _onward_slots(axioms, triple)
    for step in axioms.using.get(triple.property, ()):
        if isinstance(step, Join) and step.second == triple.property:
            yield Slot(step.first, None, triple.subject)


def _onward(axioms: Axioms, graph: Graph, triple: Triple, pick: Pick, among: Triples) -> Iterator[Triple]:
    key, subject, target = triple
    for step in axioms.using.get(key, ()):
        if isinstance(step, Restate):
            if head := _restated(step.head, step.turns, triple):
                ends = pick({head.target}, among.targets[head.property, head.subject])
                yield from (head for _ in ends)
        elif step.first == key and isinstance(target, int):
            ends = pick(graph.targets[step.second, target], among.targets[step.head, subject])
            # Nothing is derived about an entity and itself: that only says that there is a cycle.
            yield from (Triple(step.head, subject, end) for end in ends if end != subject)


def _consequences(axioms: Axioms, graph: Graph, triple: Triple, pick: Pick, among: Triples) -> Iterator[Triple]:
    yield from _onward(axioms, graph, triple, pick, among)
    key, subject, target = triple
    for step in axioms.using.get(key, ()):
        if isinstance(step, Join) and step.second == key:
            starts = pick(graph.subjects[step.first, subject], among.subjects[step.head, target])
            yield from (Triple(step.head, start, target) for start in starts if start != target)


def _restated(key: str, turns: bool, triple: Triple) -> Triple | None:
    if not turns:
        return Triple(key, triple.subject, triple.target)
    return Triple(key, triple.target, triple.subject) if isinstance(triple.target, int) else None


def _load_premises(axioms: Axioms, graph: Graph, reached: Collection[Triple]) -> None:
    """Those of each way in which one of the triples might be derived."""
    premises: set[Triple | None] = set(reached)
    joins: list[tuple[Triple, Join, list[Slot]]] = []
    for triple in reached:
        key, subject, target = triple
        for step in axioms.giving.get(key, ()):
            if isinstance(step, Restate):
                premises.add(_restated(step.body, step.turns, triple))
            elif subject != target:
                sides = [Slot(step.first, subject, None)]
                sides += [Slot(step.second, None, target)] if isinstance(target, int) else []
                if len(sides) == 1 or not all(map(graph.has, sides)):
                    joins.append((triple, step, sides))

    # The middle entities are sought from the end with fewer facts: a leaf has few, the root has them all.
    chosen = graph.smallest([sides for _, _, sides in joins])
    graph.need(chosen)
    for ((_, subject, target), step, sides), side in zip(joins, chosen, strict=True):
        if not side.subject and not graph.has(sides[0]):
            premises.update(Triple(step.first, subject, middle) for middle in graph.subjects[step.second, target])
        elif side.subject and not (len(sides) > 1 and graph.has(sides[1])):
            middles = graph.targets[step.first, subject]
            premises.update(Triple(step.second, middle, target) for middle in middles if isinstance(middle, int))
    graph.need(slot_of(premise) for premise in premises if premise)


def _candidates(axioms: Axioms, graph: Graph, joins: Joins, triple: Triple) -> Iterator[Run]:
    for step in axioms.giving.get(triple.property, ()):
        if isinstance(step, Join):
            yield from joins.candidates(step, triple) if triple.subject != triple.target else ()
        elif premise := _restated(step.body, step.turns, triple):
            yield from (restated(run, step.axiom) for run in graph.runs(premise))


def _set_apart(runs: list[Run], against: set[Run]) -> tuple[list[Run], list[tuple[Run, int]]]:
    """The days on which no asserted rival holds, and those on which one does."""
    if not against:
        return runs, []
    free = [run.on(days) for run in runs for days in without(run[:2], (rival[:2] for rival in against))]
    return free, [
        (run._replace(first=max(run.first, rival.first), last=min(run.last, rival.last)), rival.premises[0])
        for run in runs
        for rival in against
        if run.first <= rival.last and rival.first <= run.last
    ]
