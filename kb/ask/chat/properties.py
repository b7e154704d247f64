"""Which properties the model is offered, and at which end of one an entity can stand."""

from collections.abc import Sequence
from typing import get_args

from kb.ask.chat.cues import SMALL_WORDS, WORD
from kb.ask.chat.form import End, Path
from kb.models import Base, Fact
from kb.names import fold
from kb.ontology.schema import Ontology, Property

MOST_OFFERED = 30
_MOST_TWO_HOPS = 150
_STEM = 5


def stems(text: str) -> set[str]:
    words = WORD.findall(fold(text.replace("_", " ")))
    return {word.removesuffix("s")[:_STEM] for word in words if word not in SMALL_WORDS}


def ends_in_use(base: Base, entity_ids: Sequence[int]) -> set[tuple[str, End]]:
    """The properties that the entities have ever had, each with their end of it."""
    return {
        (key, end)
        for end in get_args(End)
        for key in Fact.objects.filter(base=base, **{f"{end}_id__in": entity_ids})
        .values_list("property", flat=True)
        .distinct()
    }


def offered(ontology: Ontology, question: str, classes: Sequence[str], in_use: set[tuple[str, End]]) -> list[Property]:
    """All of a small ontology, which keeps the prompt the same for every question; the likeliest of a large one."""
    properties = list(ontology.properties.values())
    if len(properties) <= MOST_OFFERED:
        return properties
    asked, used = stems(question), {key for key, _ in in_use}

    def likelihood(declared: Property) -> float:
        label = stems(declared.title)
        return (
            4 * len(asked & label) / max(len(label), 1)
            + min(len(asked & stems(declared.description[:300])), 2) / 2
            + 2 * (declared.key in used)
            + any(ends_for(ontology, declared, class_key) for class_key in classes)
        )

    return sorted(sorted(properties, key=likelihood, reverse=True)[:MOST_OFFERED], key=lambda declared: declared.key)


def paths_from(
    ontology: Ontology,
    properties: Sequence[Property],
    classes: Sequence[str],
    in_use: set[tuple[str, End]],
    *,
    hops: bool,
) -> list[Path]:
    """What can be asked of entities of those classes: with `hops`, also of those that their facts lead to."""
    used = {key for key, _ in in_use}
    paths: list[Path] = [
        (one.key, None)
        for one in properties
        if not classes or one.key in used or any(ends_for(ontology, one, class_key) for class_key in classes)
    ]
    two_hops = [
        (one.key, via.key)
        for via in (properties if hops else ())
        for end in get_args(End)
        for one in properties
        if (via.key, end) in in_use and set(ends_beyond(ontology, via, end, one)) - _back(via, end, one)
    ]
    return [*paths, *list(dict.fromkeys(two_hops))[:_MOST_TWO_HOPS]]


def _back(via: Property, end: End, declared: Property) -> set[str]:
    """The end that would only lead back along the same property."""
    return {"subject", "object"} - {end} if via == declared else set()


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
