"""Drafts a property for each frequent phrase that has none."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass

from django.utils.text import slugify
from pydantic import ValidationError

from kb import amounts
from kb.alignment.candidates import datatypes_of
from kb.alignment.signatures import EXAMPLES, FREQUENT, commonest_first, count_of, examples_of, find_signatures
from kb.models import Base, Signature, Statement
from kb.names import fold
from kb.ontology.schema import Datatype, Ontology, Property

MOST_DRAFTS = 30
_SIGNATURES_LOOKED_AT = 1000
_VALUES_LOOKED_AT = 10
_LONGEST_KEY = 60


@dataclass(frozen=True)
class Draft:
    declared: Property
    signatures: Sequence[Signature]
    statements: int
    examples: Sequence[Statement]


def key_for(phrase: str) -> str:
    return slugify(phrase, allow_unicode=True).replace("-", "_")[:_LONGEST_KEY]


def draft_properties(base: Base, ontology: Ontology, dismissed: Collection[str]) -> list[Draft]:
    """The commonest first. A phrase that already names a property needs a binding, not a second property."""
    taken = {"", *dismissed, *ontology.properties, *(fold(each.title) for each in ontology.properties.values())}
    groups: dict[str, list[Signature]] = {}
    for group in _frequent_phrases(base, ontology):
        key = key_for(group[0].phrase)
        if key not in taken and group[0].phrase not in taken and len(groups) < MOST_DRAFTS:
            groups.setdefault(key, group)
    examples = examples_of([group[0] for group in groups.values()], any_property=False, most=_VALUES_LOOKED_AT)
    drafts = []
    for key, group in groups.items():
        shown = examples[group[0].id]
        # A few phrases make no valid key or label.
        with suppress(ValidationError):
            declared = Property(
                key=key,
                label=group[0].phrase,
                domain=tuple(sorted({each.subject_class for each in group})),
                range=tuple(sorted({each.object_class for each in group} - {""})),
                datatype=None if group[0].object_class else _datatype(shown),
            )
            drafts.append(Draft(declared, group, _total(group), shown[:EXAMPLES]))
    return drafts


def _frequent_phrases(base: Base, ontology: Ontology) -> list[list[Signature]]:
    """Signatures that differ only in their classes can share a property."""
    shapes: dict[tuple[str, bool], list[Signature]] = defaultdict(list)
    for signature in commonest_first(find_signatures(base, "unbound"))[:_SIGNATURES_LOOKED_AT]:
        if {signature.subject_class, signature.object_class} - {""} <= ontology.classes.keys():
            shapes[signature.phrase, bool(signature.object_class)].append(signature)
    return sorted((group for group in shapes.values() if _total(group) >= FREQUENT), key=_total, reverse=True)


def _total(group: Sequence[Signature]) -> int:
    return sum(map(count_of, group))


def _datatype(examples: Sequence[Statement]) -> Datatype:
    """Text unless the values leave no doubt: "Room 12" holds a number, and "1500" could be a year."""
    datatypes = datatypes_of(examples)
    if all([found.words for found in amounts.find(each.value)] == [each.value] for each in examples):
        are_years = all(not each.unit and each.value.isdecimal() and "1800" <= each.value < "2100" for each in examples)
        return "date" if are_years and "date" in datatypes else "number"
    return next((datatype for datatype in datatypes if datatype != "number"), "text")
