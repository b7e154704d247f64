"""What makes an ontology unusable."""

from collections.abc import Iterable, Mapping
from graphlib import CycleError, TopologicalSorter

from kb.errors import Invalid
from kb.ontology.schema import Class, Ontology, Property


def refuse_contradictions(ontology: Ontology) -> None:
    properties = ontology.properties.values()
    _refuse_cycle({key: one.parents for key, one in ontology.classes.items()}, "a class would be its own ancestor")
    _refuse_cycle({one.key: [one.ends_with] for one in properties if one.ends_with}, "a property would end with itself")
    _refuse_crossed_inverses(ontology)
    for declared in properties:
        _refuse_mixed_targets(declared, ontology)


def _refuse_cycle(graph: Mapping[str, Iterable[str]], fault: str) -> None:
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        raise Invalid(f"{fault}: {' → '.join(reversed(error.args[1]))}") from None


def _refuse_mixed_targets(declared: Property, ontology: Ontology) -> None:
    def takes(one: Property) -> str:
        return f"{one.key} takes {f'a {one.datatype}' if one.datatype else 'an object'}"

    for first, _ in declared.chains:
        if (step := ontology.properties.get(first)) and step.datatype:
            raise Invalid(f"{takes(step)}, so it cannot begin a chain of {declared.key}")
    for key in (*declared.sub_property_of, *(last for _, last in declared.chains)):
        if (other := ontology.properties.get(key)) and other.datatype != declared.datatype:
            raise Invalid(f"{takes(declared)} but {takes(other)}, so one cannot follow from the other")


def _refuse_crossed_inverses(ontology: Ontology) -> None:
    inverses: dict[str, str] = {}
    for key, declared in ontology.properties.items():
        inverse = ontology.properties.get(declared.inverse_of or "")
        if inverse is None:
            continue
        if inverse.datatype:
            raise Invalid(f"{key} cannot be the inverse of {inverse.key}, which has values, not objects")
        pointing_back = inverses.setdefault(inverse.key, inverse.inverse_of or key)
        if pointing_back != key:
            raise Invalid(f"{key} is the inverse of {inverse.key}, but the inverse of that is {pointing_back}")


def refuse_unknown_references(ontology: Ontology, terms: Iterable[Class | Property]) -> None:
    for term in terms:
        classes = term.parents if isinstance(term, Class) else term.domain + term.range
        for key in classes:
            if key not in ontology.classes:
                raise Invalid(f"{term.key} names the class {key!r}, which is not declared")
        for key in term.other_properties if isinstance(term, Property) else ():
            if key not in ontology.properties:
                raise Invalid(f"{term.key} names the property {key!r}, which is not declared")
