"""The ontology's axioms as two kinds of step."""

from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

from kb.ontology.schema import Ontology


class Restate(NamedTuple):
    """`body`(a, b) gives `head`(a, b), or `head`(b, a) when it turns."""

    axiom: str
    head: str
    body: str
    turns: bool


class Join(NamedTuple):
    """`first`(a, b) and `second`(b, c) give `head`(a, c)."""

    axiom: str
    head: str
    first: str
    second: str


Step = Restate | Join


def properties_of(step: Step) -> tuple[str, ...]:
    return (step.head, step.body) if isinstance(step, Restate) else (step.head, step.first, step.second)


class Axioms:
    def __init__(self, ontology: Ontology) -> None:
        self.ontology = ontology
        steps: set[Step] = set()
        for key, declared in ontology.properties.items():
            steps.update(Restate("sub_property_of", parent, key, False) for parent in declared.sub_property_of)
            steps.update(Join("chain", key, *chain) for chain in declared.chains)
            if declared.transitive:
                steps.add(Join("transitive", key, key, key))
            if declared.symmetric:
                steps.add(Restate("symmetric", key, key, True))
            if inverse := declared.inverse_of:
                steps.update((Restate("inverse_of", key, inverse, True), Restate("inverse_of", inverse, key, True)))
        self.steps = steps
        self.properties = {key for step in self.steps for key in properties_of(step)}
        self.joined = {key for step in steps if isinstance(step, Join) for key in (step.first, step.second)}
        self.giving: dict[str, list[Step]] = defaultdict(list)
        self.using: dict[str, list[Step]] = defaultdict(list)
        for step in self.steps:
            self.giving[step.head].append(step)
            for key in set(properties_of(step)[1:]):
                self.using[key].append(step)


@lru_cache(maxsize=64)
def axioms_of(ontology: Ontology) -> Axioms:
    return Axioms(ontology)
