"""Finds the triples that a change can reach, forgets them, and derives them again from all the rest."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from kb.errors import Invalid
from kb.ledger.derivation.axioms import Axioms, Join, Restate
from kb.ledger.derivation.graph import Graph, slot_of
from kb.ledger.derivation.rivals import Rivals, rival_slots
from kb.ledger.derivation.runs import Run, Triple, best_for_each_day, joined, restated, without
from kb.ledger.slots import Slot

MAX_REACHED = 1_000_000
Way = tuple[str, Triple, Triple | None]


@dataclass(slots=True)
class Derived:
    """For every triple that was reached, what now holds of it."""

    holds: dict[Triple, list[Run]] = field(default_factory=dict)
    # Runs that do not land, each with the asserted fact that it would contradict.
    contradicts: dict[Triple, list[tuple[Run, int]]] = field(default_factory=dict)
    # Runs that share a day with a derived rival. Neither is the better, so both land as disputed.
    contested: set[tuple[Triple, Run]] = field(default_factory=set)


def derive(axioms: Axioms, graph: Graph, changed: Iterable[Triple]) -> Derived:
    reached = _reach(axioms, graph, changed)
    ways = _ways(axioms, graph, reached)
    users: dict[Triple | None, list[Triple]] = defaultdict(list)
    for triple in reached:
        # Starting from nothing, a cycle cannot keep itself alive.
        graph.derived[triple] = []
        for _, *body in ways[triple]:
            for premise in body:
                users[premise].append(triple)

    found, asserted = Derived(), Rivals(axioms, graph, graph.asserted)
    queue, queued = deque(reached), set(reached)
    while queue:
        triple = queue.popleft()
        queued.remove(triple)
        runs = best_for_each_day(list(_candidates(graph, ways[triple])), graph.asserted.get(triple, ()))
        runs, found.contradicts[triple] = _set_apart(runs, asserted.against(triple, runs))
        found.holds[triple] = runs
        if runs != graph.derived[triple]:
            graph.derived[triple] = runs
            again = [user for user in dict.fromkeys(users[triple]) if user not in queued]
            queue += again
            queued.update(again)

    derived = Rivals(axioms, graph, graph.derived)
    for triple, runs in found.holds.items():
        found.contested.update((triple, run) for run in runs if derived.against(triple, [run]))
    return found


def _reach(axioms: Axioms, graph: Graph, changed: Iterable[Triple]) -> list[Triple]:
    """Everything that may follow from them, or followed before, whatever the dates. Nearest first."""
    reached: dict[Triple, None] = {}
    contested: set[Slot] = set()
    frontier = set(changed)
    while frontier:
        for triple in frontier:
            reached[triple] = None
            graph.note(triple)
        graph.need(slot for triple in frontier for slot in _neighbourhood(axioms, triple))
        following: set[Triple] = set()
        for slot in {slot for triple in frontier for slot in rival_slots(axioms, triple)} - contested:
            contested.add(slot)
            following.update(rival for rival in graph.triples(slot) if rival in graph.derived and rival not in reached)
        for triple in frontier:
            following.update(head for head in _consequences(axioms, graph, triple) if head not in reached)
            if len(reached) + len(following) > MAX_REACHED:
                raise Invalid(f"the axioms would derive more than {MAX_REACHED:,} facts in one change")
        frontier = following
    return list(reached)


def _neighbourhood(axioms: Axioms, triple: Triple) -> Iterator[Slot]:
    key, subject, target = triple
    yield from rival_slots(axioms, triple)
    for step in axioms.using.get(key, ()):
        if isinstance(step, Join) and step.first == key and isinstance(target, int):
            yield Slot(step.second, target, None)
        if isinstance(step, Join) and step.second == key:
            yield Slot(step.first, None, subject)


def _consequences(axioms: Axioms, graph: Graph, triple: Triple) -> Iterator[Triple]:
    key, subject, target = triple
    for step in axioms.using.get(key, ()):
        if isinstance(step, Join):
            # Nothing is derived about an entity and itself: that only says that there is a cycle.
            if step.first == key and isinstance(target, int):
                yield from (Triple(step.head, subject, end) for end in graph.targets[step.second, target] - {subject})
            if step.second == key:
                yield from (
                    Triple(step.head, start, target) for start in graph.subjects[step.first, subject] if start != target
                )
        elif not step.turns:
            yield Triple(step.head, subject, target)
        elif isinstance(target, int):
            yield Triple(step.head, target, subject)


def _ways(axioms: Axioms, graph: Graph, reached: list[Triple]) -> dict[Triple, list[Way]]:
    """Each way in which a triple might be derived, with its premises loaded."""
    ways: dict[Triple, list[Way]] = {triple: [] for triple in reached}
    joins: list[tuple[Triple, Join, list[Slot]]] = []
    for triple in reached:
        key, subject, target = triple
        for step in axioms.giving.get(key, ()):
            if isinstance(step, Restate) and not step.turns:
                ways[triple].append((step.axiom, Triple(step.body, subject, target), None))
            elif isinstance(step, Restate) and isinstance(target, int):
                ways[triple].append((step.axiom, Triple(step.body, target, subject), None))
            elif isinstance(step, Join) and subject != target:
                sides = [Slot(step.first, subject, None)]
                joins.append(
                    (triple, step, [*sides, Slot(step.second, None, target)] if isinstance(target, int) else sides)
                )

    # The middle entities are sought from the end with fewer facts: a leaf has few, the root has them all.
    chosen = graph.smallest([sides for _, _, sides in joins])
    graph.need(chosen)
    for (triple, step, _), side in zip(joins, chosen, strict=True):
        _, subject, target = triple
        middles = graph.targets[step.first, subject] if side.subject else graph.subjects[step.second, target]
        ways[triple] += [
            (step.axiom, Triple(step.first, subject, middle), Triple(step.second, middle, target))
            for middle in middles
            if isinstance(middle, int)
        ]
    premises = {premise for found in ways.values() for _, *body in found for premise in body if premise}
    graph.need(map(slot_of, premises.union(reached)))
    return ways


def _candidates(graph: Graph, ways: list[Way]) -> Iterator[Run]:
    for axiom, first, second in ways:
        if second is None:
            yield from (restated(run, axiom) for run in graph.runs(first))
        elif others := graph.runs(second):
            yield from filter(None, (joined(one, other, axiom) for one in graph.runs(first) for other in others))


def _set_apart(runs: list[Run], against: list[Run]) -> tuple[list[Run], list[tuple[Run, int]]]:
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
