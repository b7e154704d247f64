"""Triples to drafts: what a file says of each class and property, while terms are still known by their IRIs."""

from dataclasses import dataclass, field
from typing import Any

from rdflib import OWL, RDF, RDFS, Literal
from rdflib.term import Node

from kb.inputs import MAX_NAME, MAX_QUOTE
from kb.ontology.owl import vocabulary as words
from kb.ontology.owl.expressions import Expressions
from kb.ontology.owl.report import Remarks
from kb.ontology.owl.triples import Triples
from kb.ontology.owl.vocabulary import OURS, Kind, can_be_term, short
from kb.ontology.schema import Class, Datatype, Property

_SAID_OF_PROPERTIES = (
    *(RDFS.domain, RDFS.range, RDFS.subPropertyOf, OWL.propertyChainAxiom),
    *(*words.DOMAIN_INCLUDES, *words.RANGE_INCLUDES, *words.INVERSES),
)


@dataclass
class Draft:
    """`fields` holds only what the file says. `targets` are the datatypes it allows, best first; None is an entity."""

    iri: str
    fields: dict[str, Any] = field(default_factory=dict)
    targets: list[Datatype | None] = field(default_factory=list)
    exported_key: str | None = None
    only_named: bool = False


Drafts = dict[Kind, dict[str, Draft]]


class Drafter:
    def __init__(self, triples: Triples, language: str, remarks: Remarks) -> None:
        self._triples, self._language, self._remarks = triples, language.lower(), remarks
        self._expressions = Expressions(triples)

    def drafts(self) -> Drafts:
        triples = self._triples
        named = [node for node in sorted(triples.subjects(), key=str) if self._is_named(node)]
        classes = [node for node in named if self._is_class(node)]
        properties = [node for node in named if self._is_property(node)]
        drafts: Drafts = {
            Class: {str(node): self._class(node) for node in classes},
            Property: {str(node): self._property(node) for node in properties},
        }
        for node in classes:
            self._adopt_members(node, drafts[Class])
        return drafts

    def _is_named(self, node: Node) -> bool:
        return can_be_term(node) and not self._expressions.datatype(node)

    def _is_class(self, node: Node) -> bool:
        return self._triples.is_a(node, *words.CLASS_TYPES) or bool(self._triples.values(node, RDFS.subClassOf))

    def _is_property(self, node: Node) -> bool:
        if self._triples.is_a(node, OWL.AnnotationProperty, OWL.OntologyProperty):
            return self._triples.is_a(node, OWL.ObjectProperty, OWL.DatatypeProperty)
        return self._triples.is_a(node, *words.PROPERTY_TYPES) or bool(self._triples.values(node, *_SAID_OF_PROPERTIES))

    def _term(self, node: Node, types: tuple[Node, ...]) -> Draft:
        for one in types:
            self._triples.use(node, RDF.type, one)
        draft = Draft(str(node), exported_key=self._own(node, OURS.key))
        if label := self._text(node, words.LABELS, MAX_NAME):
            draft.fields["label"] = label
        if description := self._text(node, words.DESCRIPTIONS, MAX_QUOTE):
            draft.fields["description"] = description
        if (iri := self._own(node, OURS.iri)) is not None:
            draft.fields["iri"] = iri
        return draft

    def _class(self, node: Node) -> Draft:
        draft = self._term(node, words.CLASS_TYPES)
        wider = self._triples.take(node, RDFS.subClassOf)
        parts = [part for one in wider for part in self._expressions.parts(one, OWL.intersectionOf)]
        if not all(self._is_named(part) or part in words.EVERYTHING for part in parts):
            self._remarks.left_out.add("Parents that are restrictions, expressions or words of RDF itself", short(node))
        # A class that is defined as "a pizza with cheese" is at least a pizza.
        for definition in (node, *self._triples.values(node, OWL.equivalentClass)):
            if definition == node or not can_be_term(definition):
                parts += self._expressions.listed(definition, OWL.intersectionOf)
        if parents := [str(part) for part in parts if self._is_named(part) and part != node]:
            draft.fields["parents"] = parents
        return draft

    def _adopt_members(self, node: Node, classes: dict[str, Draft]) -> None:
        """A class that is defined as a union is a parent of its members."""
        unnamed = [one for one in self._triples.values(node, OWL.equivalentClass) if not can_be_term(one)]
        for definition in (node, *unnamed):
            for member in self._expressions.listed(definition, OWL.unionOf):
                if member != node and str(member) in classes:
                    classes[str(member)].fields.setdefault("parents", []).append(str(node))

    def _property(self, node: Node) -> Draft:
        draft, triples = self._term(node, words.PROPERTY_TYPES), self._triples
        fields = draft.fields
        fields |= {axiom: True for axiom, one in words.AXIOM_TYPES.items() if triples.is_a(node, one)}
        fields |= {name: value for name in ("unit", "temporal") if (value := self._own(node, OURS[name]))}
        if domain := self._alternatives(node, RDFS.domain, words.DOMAIN_INCLUDES):
            # schema.org says some things of texts, which are no subjects here.
            subjects = [one for one in domain if not self._expressions.datatype(one)]
            fields["domain"] = self._classes(node, subjects or domain)
        self._range(node, draft)
        if parents := self._properties(node, RDFS.subPropertyOf):
            fields["sub_property_of"] = parents
        for name, predicates in (("inverse_of", words.INVERSES), ("ends_with", (OURS.endsWith,))):
            if others := self._properties(node, *predicates):
                fields[name] = others[0]
                if len(others) > 1:
                    self._remarks.left_out.add(f"All but one {short(predicates[0])} of a property", short(node))
        for head in triples.take(node, OWL.propertyChainAxiom):
            steps = self._expressions.members(head)
            if len(steps) == 2 and all(map(can_be_term, steps)):
                fields.setdefault("chains", []).append(tuple(map(str, steps)))
            else:
                self._remarks.left_out.add("Chains that are not two named properties", short(node))
        return draft

    def _range(self, node: Node, draft: Draft) -> None:
        alternatives = self._alternatives(node, RDFS.range, words.RANGE_INCLUDES)
        datatypes = sorted({datatype for one in alternatives if (datatype := self._expressions.datatype(one))})
        others = [one for one in alternatives if not self._expressions.datatype(one)]
        takes_values = self._triples.is_a(node, OWL.DatatypeProperty)
        if others and not takes_values:
            draft.fields["range"] = self._classes(node, others)
            draft.targets.append(None)
        elif self._triples.is_a(node, OWL.ObjectProperty):
            draft.targets.append(None)
        if len(datatypes) > 1 or (takes_values and (others or not datatypes)):
            draft.targets.append("text")
        draft.targets += datatypes
        if takes_values and not alternatives:
            draft.targets += ["number", "date", "boolean"]
        elif takes_values and others:
            self._remarks.adapted.add("Datatypes that the file does not define are read as text", short(node))
        elif len(datatypes) > 1 or (datatypes and None in draft.targets):
            reason = "Of several kinds of value one is kept: the base's, else an entity, else text"
            self._remarks.adapted.add(reason, short(node))

    def _alternatives(self, node: Node, strict: Node, includes: tuple[Node, ...]) -> list[Node]:
        demanded = self._triples.take(node, strict)
        demanded = [one for one in demanded if one not in words.EVERYTHING] or demanded[:1]
        if len(demanded) > 1 or any(self._triples.values(one, OWL.intersectionOf) for one in demanded):
            self._remarks.adapted.add("A domain or range that demands all of several classes admits any", short(node))
        expressions = sorted([*demanded, *self._triples.take(node, *includes)], key=short)
        return [part for one in expressions for part in self._expressions.parts(one, OWL.unionOf, OWL.intersectionOf)]

    def _classes(self, node: Node, alternatives: list[Node]) -> list[str]:
        """Without one of its alternatives, a domain would flag what the file allows. So it is left open."""
        if all(map(self._is_named, alternatives)):
            return [str(one) for one in alternatives]
        if not any(one in words.EVERYTHING for one in alternatives):
            self._remarks.left_out.add("Domains and ranges that are not named classes: they admit any", short(node))
        return []

    def _properties(self, node: Node, *predicates: Node) -> list[str]:
        others = set(self._triples.take(node, *predicates)) - {OWL.topObjectProperty, OWL.topDataProperty}
        if not all(map(can_be_term, others)):
            self._remarks.left_out.add(f"{short(predicates[0])} an expression or a word of RDF itself", short(node))
        return sorted(str(other) for other in others if can_be_term(other))

    def _own(self, node: Node, predicate: Node) -> str | None:
        value = min(self._triples.values(node, predicate), key=str, default=None)
        return str(value) if value is not None and self._triples.use(node, predicate, value) else None

    def _text(self, node: Node, predicates: tuple[Node, ...], limit: int) -> str:
        texts = [
            (self._rank(value), place, str(value), value)
            for place, predicate in enumerate(predicates)
            for value in self._triples.values(node, predicate)
            if isinstance(value, Literal)
        ]
        if not texts:
            return ""
        _, place, text, chosen = min(texts, key=lambda one: one[:3])
        self._triples.use(node, predicates[place], chosen)
        if len(text) > limit:
            self._remarks.adapted.add(f"{short(predicates[place])} is cut at {limit:,} characters", short(node))
        return text[:limit]

    def _rank(self, text: Literal) -> tuple[bool, ...]:
        """Lowest for the language asked for, then its other regions, then none, then English."""
        tag = (text.language or "").lower()
        family = tag.partition("-")[0]
        return tag != self._language, family != self._language.partition("-")[0], tag != "", family != "en"
