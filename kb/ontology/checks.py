"""What makes an ontology unusable."""

from collections.abc import Iterable
from graphlib import CycleError, TopologicalSorter

from kb.errors import Invalid
from kb.ontology.schema import Class, Ontology, Property


def refuse_contradictions(ontology: Ontology) -> None:
    try:
        TopologicalSorter({key: declared.parents for key, declared in ontology.classes.items()}).prepare()
    except CycleError as error:
        raise Invalid(f"a class would be its own ancestor: {' → '.join(reversed(error.args[1]))}") from None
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
