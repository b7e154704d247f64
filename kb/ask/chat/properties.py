"""Which properties the model is offered, and at which end of one an entity can stand."""

from collections.abc import Sequence

from kb.ask.chat.cues import SMALL_WORDS, WORD
from kb.ask.chat.form import End
from kb.models import Base, Fact
from kb.names import fold
from kb.ontology.schema import Ontology, Property

MOST_OFFERED = 30
_STEM = 5


def stems(text: str) -> set[str]:
    words = WORD.findall(fold(text.replace("_", " ")))
    return {word.removesuffix("s")[:_STEM] for word in words if word not in SMALL_WORDS}


def offered(
    base: Base, ontology: Ontology, question: str, classes: Sequence[str], entity_ids: Sequence[int]
) -> list[Property]:
    """All of a small ontology, which keeps the prompt the same for every question; the likeliest of a large one."""
    properties = list(ontology.properties.values())
    if len(properties) <= MOST_OFFERED:
        return properties
    asked = stems(question)
    used = {
        key
        for end in ("subject_id__in", "object_id__in")
        for key in Fact.objects.filter(base=base, **{end: entity_ids}).values_list("property", flat=True).distinct()
    }

    def likelihood(declared: Property) -> float:
        label = stems(declared.title)
        return (
            4 * len(asked & label) / max(len(label), 1)
            + min(len(asked & stems(declared.description[:300])), 2) / 2
            + 2 * (declared.key in used)
            + any(ends_for(ontology, declared, class_key) for class_key in classes)
        )

    return sorted(sorted(properties, key=likelihood, reverse=True)[:MOST_OFFERED], key=lambda declared: declared.key)


def ends_for(ontology: Ontology, declared: Property, class_key: str) -> list[End]:
    sides: dict[End, tuple[str, ...]] = {"subject": declared.domain}
    if not declared.datatype:
        sides["object"] = declared.range
    return [
        end
        for end, allowed in sides.items()
        if not allowed or any(ontology.related(class_key, other) for other in allowed)
    ]


def ends_beyond(ontology: Ontology, via: Property, end: End, declared: Property) -> list[End]:
    """The ends of `declared` that fit whatever `via` leads to from `end`."""
    if via.datatype:
        return []
    classes = (via.range if end == "subject" else via.domain) or ontology.classes
    return sorted({found for class_key in classes for found in ends_for(ontology, declared, class_key)}, reverse=True)
