"""Classes and properties as they are declared, and the hierarchy they form."""

from collections.abc import Iterable
from functools import cached_property
from graphlib import TopologicalSorter
from typing import Literal, Self

from pydantic import Field, model_validator

from kb.inputs import Input, Key, Name, Prose
from kb.ontology.starter_words import description_words, label_words

Datatype = Literal["text", "number", "date", "boolean"]
Temporal = Literal["state", "event", "timeless"]


class Term(Input):
    key: Key
    label: Name | None = None
    description: Prose = ""
    iri: Prose | None = Field(None, description="Its identifier in the ontology it was imported from.")

    @property
    def title(self) -> str:
        return self.label or self.key.replace("_", " ")

    @property
    def shown_title(self) -> str:
        """In the visitor's language, so never for what is stored, compared or sent to a model."""
        return label_words(self.label) if self.label else self.title

    @property
    def shown_description(self) -> str:
        return description_words(self.description)


class Class(Term):
    parents: tuple[Key, ...] = ()


class Property(Term):
    """It links to an entity unless it has a `datatype`. An empty domain or range admits every class."""

    domain: tuple[Key, ...] = ()
    range: tuple[Key, ...] = ()
    datatype: Datatype | None = None
    unit: Name | None = None
    temporal: Temporal = "state"
    functional: bool = False
    inverse_functional: bool = False
    transitive: bool = False
    symmetric: bool = False
    inverse_of: Key | None = None
    sub_property_of: tuple[Key, ...] = ()
    chains: tuple[tuple[Key, Key], ...] = Field((), description="Pairs of properties that, followed in turn, give it.")
    ends_with: Key | None = Field(None, description="It stops holding when its subject's last fact of that one does.")

    @property
    def other_properties(self) -> tuple[str, ...]:
        """Those that its axioms name."""
        named = (
            self.inverse_of,
            self.ends_with,
            *self.sub_property_of,
            *(key for chain in self.chains for key in chain),
        )
        return tuple(key for key in named if key)

    @model_validator(mode="after")
    def _one_kind_of_target(self) -> Self:
        if self.datatype:
            for axiom in ("range", "inverse_functional", "transitive", "symmetric", "inverse_of"):
                if getattr(self, axiom):
                    raise ValueError(f"{self.key} has a datatype, so it cannot have {axiom}")
        if self.ends_with and self.temporal != "state":
            raise ValueError(f"{self.key} is not a state, so it cannot end with another property")
        return self


class Ontology:
    """A base's classes and properties at one moment."""

    def __init__(self, classes: Iterable[Class] = (), properties: Iterable[Property] = ()) -> None:
        self.classes = {declared.key: declared for declared in classes}
        self.properties = {declared.key: declared for declared in properties}

    @cached_property
    def _lineages(self) -> dict[str, frozenset[str]]:
        parents = {key: declared.parents for key, declared in self.classes.items()}
        lineages: dict[str, frozenset[str]] = {}
        for key in TopologicalSorter(parents).static_order():
            lineages[key] = frozenset({key}).union(*(lineages[parent] for parent in parents.get(key, ())))
        return lineages

    @cached_property
    def ending_together(self) -> dict[str, list[str]]:
        """For each property that `ends_with` ties to others: all of those, each after the one it ends with."""
        anchors = {key: [declared.ends_with] for key, declared in self.properties.items() if declared.ends_with}
        families: dict[str, list[str]] = {}
        for key in TopologicalSorter(anchors).static_order():
            families[key] = families[anchors[key][0]] if key in anchors else []
            families[key].append(key)
        return families

    def lineage(self, class_key: str) -> frozenset[str]:
        """The class and all its ancestors."""
        return self._lineages.get(class_key) or frozenset({class_key})

    def related(self, one: str, other: str) -> bool:
        """Whether they are the same class, or a class and its ancestor."""
        return one in self.lineage(other) or other in self.lineage(one)

    def fits(self, class_key: str, allowed: tuple[str, ...]) -> bool:
        """Whether the class is inside a domain or range."""
        return not allowed or not self.lineage(class_key).isdisjoint(allowed)
