"""The ontology that a base's definitions add up to."""

from collections.abc import Container, Iterable
from functools import lru_cache
from importlib import resources
from json import loads
from typing import Any
from uuid import UUID

from kb.errors import Invalid
from kb.models import Base, Definition
from kb.ontology.schema import Class, Ontology, Property, Term

_PACKS = resources.files("kb.ontology") / "packs"


def ontology_of(base: Base) -> Ontology:
    return _cached(base.id, base.ontology_tag)


@lru_cache(maxsize=64)
def _cached(base_id: int, tag: UUID) -> Ontology:
    """Every change of the ontology gives the base a new tag."""
    return load_ontology(base_id)


def load_ontology(base_id: int) -> Ontology:
    definitions = Definition.objects.filter(base_id=base_id, action__active=True).order_by("id")
    return ontology_from(definitions.values_list("kind", "key", "body"))


def ontology_from(definitions: Iterable[tuple[str, str, Any]]) -> Ontology:
    """Each is a kind, a key and a body, oldest first."""
    standing = {(kind, key): body for kind, key, body in definitions}
    classes = {key: Class.model_validate(body) for (kind, key), body in standing.items() if kind == "class"}
    properties = {key: Property.model_validate(body) for (kind, key), body in standing.items() if kind == "property"}

    # A revert can withdraw a term that later ones name. They stand, and name it again if it is restored.
    def declared(term: Term, known: Container[str], *fields: str) -> dict[str, Any]:
        return {field: tuple(key for key in getattr(term, field) if key in known) for field in fields}

    def pruned(one: Property) -> Property:
        links = {field: None for field in ("inverse_of", "ends_with") if getattr(one, field) not in properties}
        chains = {"chains": tuple(chain for chain in one.chains if all(key in properties for key in chain))}
        named = declared(one, classes, "domain", "range") | declared(one, properties, "sub_property_of")
        return one.model_copy(update=links | chains | named)

    return Ontology(
        (one.model_copy(update=declared(one, classes, "parents")) for one in classes.values()),
        map(pruned, properties.values()),
    )


def pack_names() -> list[str]:
    return sorted(file.name.removesuffix(".json") for file in _PACKS.iterdir())


def read_pack(name: str) -> Any:
    if name not in pack_names():
        raise Invalid(f"there is no pack {name!r}; the packs are: {', '.join(pack_names())}", "pack")
    return loads((_PACKS / f"{name}.json").read_bytes())
