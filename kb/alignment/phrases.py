"""Drafts a property for each frequent phrase that has none."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from django.utils.text import slugify
from pydantic import ValidationError

from kb import amounts
from kb.alignment.candidates import datatypes_of
from kb.alignment.signatures import EXAMPLES, FREQUENT, commonest_first, count_of, examples_of, find_signatures
from kb.models import Base, Signature, Statement
from kb.names import fold
from kb.ontology.schema import Datatype, Ontology, Property

_SIGNATURES_LOOKED_AT = 1000
_VALUES_LOOKED_AT = 10
_LONGEST_KEY = 60


@dataclass(frozen=True)
class Draft:
    declared: Property
    signatures: Sequence[Signature]
    statements: int
    examples: Sequence[Statement]


def draft_properties(base: Base, ontology: Ontology) -> Iterator[Draft]:
    """The commonest first. A phrase that already names a property needs a binding, not a second property."""
    shapes: dict[tuple[str, bool], list[Signature]] = defaultdict(list)
    for signature in commonest_first(find_signatures(base, "unbound"))[:_SIGNATURES_LOOKED_AT]:
        if {signature.subject_class, signature.object_class} - {""} <= ontology.classes.keys():
            shapes[signature.phrase, bool(signature.object_class)].append(signature)
    frequent = [group for group in shapes.values() if _total(group) >= FREQUENT]
    examples = examples_of([group[0] for group in frequent], any_property=False, most=_VALUES_LOOKED_AT)
    taken = {*ontology.properties, *(fold(declared.title) for declared in ontology.properties.values())}
    for group in sorted(frequent, key=_total, reverse=True):
        phrase, shown = group[0].phrase, examples[group[0].id]
        key = slugify(phrase, allow_unicode=True).replace("-", "_")[:_LONGEST_KEY]
        if key in taken or phrase in taken:
            continue
        try:
            declared = Property(
                key=key,
                label=phrase,
                domain=tuple(sorted({each.subject_class for each in group})),
                range=tuple(sorted({each.object_class for each in group} - {""})),
                datatype=None if group[0].object_class else _datatype(shown),
            )
        except ValidationError:
            # The phrase is punctuation alone.
            continue
        taken.add(key)
        yield Draft(declared, group, _total(group), shown[:EXAMPLES])


def _total(group: Sequence[Signature]) -> int:
    return sum(map(count_of, group))


def _datatype(examples: Sequence[Statement]) -> Datatype:
    """Text unless the values leave no doubt: "Room 12" holds a number, and "1500" could be a year."""
    datatypes = datatypes_of(examples)
    if all([found.words for found in amounts.find(each.value)] == [each.value] for each in examples):
        are_years = all(not each.unit and each.value.isdecimal() and "1800" <= each.value < "2100" for each in examples)
        return "date" if are_years and "date" in datatypes else "number"
    return next((datatype for datatype in datatypes if datatype != "number"), "text")
