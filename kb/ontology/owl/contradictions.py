"""Leaves out the axioms for which a base would refuse the whole file. The reasons are those of `checks`."""

from collections import defaultdict
from collections.abc import Mapping
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from typing import Any, TypeVar

from kb.errors import Invalid
from kb.ontology.checks import refuse_contradictions
from kb.ontology.owl.report import Findings
from kb.ontology.schema import Class, Ontology, Property

# Each costs a pass over all terms.
MAX_CYCLES = 100

AnyTerm = TypeVar("AnyTerm", Class, Property)


def without_cycles(
    imported: Mapping[str, AnyTerm], standing: Mapping[str, AnyTerm], field: str, left_out: Findings
) -> dict[str, AnyTerm]:
    """No link of a cycle is more at fault than another, so all go that the base does not have yet."""

    def links(term: AnyTerm | None) -> tuple[str, ...]:
        value = getattr(term, field, None) or ()
        return (value,) if isinstance(value, str) else value

    terms = dict(imported)
    for _ in range(MAX_CYCLES + 1):
        try:
            TopologicalSorter({key: links(term) for key, term in {**standing, **terms}.items()}).prepare()
            return terms
        except CycleError as error:
            cycle = error.args[1][::-1]
        left_out.add(f"Links of {field} that form a cycle", " → ".join(cycle))
        for key, target in pairwise(cycle):
            if target not in links(standing.get(key)):
                rest = tuple(other for other in links(terms[key]) if other != target)
                terms[key] = terms[key].model_copy(update={field: rest if field == "parents" else None})
    raise Invalid(f"Links of {field} form more than the limit of {MAX_CYCLES} cycles, such as {' → '.join(cycle)}")


def without_mismatches(
    imported: Mapping[str, Property], standing: Mapping[str, Property], left_out: Findings
) -> list[Property]:
    """Tries each axiom among just the properties that it bears on, and those accepted so far as their inverses."""
    bare = {key: Property(key=key, datatype=one.datatype) for key, one in {**standing, **imported}.items()}
    inverses: defaultdict[str, list[str]] = defaultdict(list)

    def accept_inverse(key: str, inverse: str) -> None:
        bare[key] = bare[key].model_copy(update={"inverse_of": inverse})
        inverses[inverse].append(key)

    def holds(key: str, **axiom: Any) -> bool:
        trial = bare[key].model_copy(update=axiom)
        near = [other for one in (key, *trial.other_properties) for other in (one, *inverses[one]) if other != key]
        try:
            refuse_contradictions(Ontology(properties=[*(bare[other] for other in near), trial]))
        except Invalid as refusal:
            left_out.add("Axioms that contradict others", str(refusal))
            return False
        return True

    for key, one in standing.items():
        if one.inverse_of and imported.get(key, one).inverse_of == one.inverse_of:
            accept_inverse(key, one.inverse_of)
    accepted = []
    for key, one in imported.items():
        if one.inverse_of and not bare[key].inverse_of and holds(key, inverse_of=one.inverse_of):
            accept_inverse(key, one.inverse_of)
        axioms = {
            "inverse_of": bare[key].inverse_of,
            "sub_property_of": tuple(other for other in one.sub_property_of if holds(key, sub_property_of=(other,))),
            "chains": tuple(chain for chain in one.chains if holds(key, chains=(chain,))),
        }
        accepted.append(one.model_copy(update=axioms))
    return accepted
