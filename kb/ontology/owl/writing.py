"""An ontology as an OWL file that imports as the same ontology."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import count

from rdflib import OWL, RDF, RDFS, BNode, Graph, Literal, URIRef
from rdflib.term import Node

from kb.errors import Invalid
from kb.ontology.owl.options import MAX_IRI, Syntax
from kb.ontology.owl.vocabulary import AXIOM_TYPES, MINTED, OUR_URN, OURS, XSD_OF, can_be_term, mint
from kb.ontology.schema import Class, Ontology, Property

_ABSOLUTE_IRI = re.compile(r'[a-z][a-z0-9+.-]*:[^\x00-\x20<>"{}|\\^`\ufffe\uffff]+')
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def write(ontology: Ontology, syntax: Syntax) -> bytes:
    graph = _Writer(ontology).graph
    if syntax == "rdfxml":
        for subject, _, value in graph:
            if _NOT_IN_XML.search(str(value)):
                raise Invalid(f"{subject} has a control character that XML cannot hold. Export Turtle or JSON-LD.")
    plugin = {"turtle": "turtle", "rdfxml": "xml", "jsonld": "json-ld"}[syntax]
    return graph.serialize(format=plugin, encoding="utf-8")


def iris_of(ontology: Ontology) -> dict[tuple[type[Class | Property], str], URIRef]:
    """By kind and key: the IRI that a term came with, or else one of ours."""
    terms: list[Class | Property] = [*ontology.classes.values(), *ontology.properties.values()]
    uses = Counter(term.iri for term in terms)
    return {
        (type(term), term.key): URIRef(
            term.iri if term.iri and uses[term.iri] == 1 and _is_usable(term.iri) else mint(type(term), term.key)
        )
        for term in terms
    }


class _Writer:
    def __init__(self, ontology: Ontology) -> None:
        # Unlike the default store, this one keeps its order: the same ontology gives the same file.
        self.graph = Graph("SimpleMemory", bind_namespaces="core")
        self._blanks = count()
        terms: list[Class | Property] = [*ontology.classes.values(), *ontology.properties.values()]
        self._nodes = iris_of(ontology)
        for prefix, namespace in (("factledger", OURS), ("class", MINTED[Class]), ("property", MINTED[Property])):
            self.graph.bind(prefix, namespace)
        self.graph.add((URIRef("urn:factledger:ontology"), RDF.type, OWL.Ontology))
        for name in ("key", "iri", "unit", "temporal", "endsWith"):
            self.graph.add((OURS[name], RDF.type, OWL.AnnotationProperty))
        for term in terms:
            node = self._nodes[type(term), term.key]
            said = self._of_class(term) if isinstance(term, Class) else self._of_property(term)
            for predicate, value in (*said, *_of_term(term, node)):
                self.graph.add((node, predicate, value))

    def _of_class(self, term: Class) -> list[tuple[Node, Node]]:
        return [(RDF.type, OWL.Class), *((RDFS.subClassOf, self._nodes[Class, key]) for key in term.parents)]

    def _of_property(self, term: Property) -> list[tuple[Node, Node]]:
        said: list[tuple[Node, Node]] = [(RDF.type, OWL.DatatypeProperty if term.datatype else OWL.ObjectProperty)]
        said += [(RDF.type, one) for axiom, one in AXIOM_TYPES.items() if getattr(term, axiom)]
        said += [
            (one, self._union(keys)) for one, keys in ((RDFS.domain, term.domain), (RDFS.range, term.range)) if keys
        ]
        if term.datatype:
            said.append((RDFS.range, XSD_OF[term.datatype]))
        others = [(OWL.inverseOf, term.inverse_of), (OURS.endsWith, term.ends_with)]
        others += [(RDFS.subPropertyOf, key) for key in term.sub_property_of]
        said += [(predicate, self._nodes[Property, key]) for predicate, key in others if key]
        for chain in term.chains:
            said.append((OWL.propertyChainAxiom, self._list([self._nodes[Property, key] for key in chain])))
        if term.unit:
            said.append((OURS.unit, Literal(term.unit)))
        if term.temporal != "state":
            said.append((OURS.temporal, Literal(term.temporal)))
        return said

    def _union(self, keys: Sequence[str]) -> Node:
        if len(keys) == 1:
            return self._nodes[Class, keys[0]]
        union = self._blank()
        self.graph.add((union, RDF.type, OWL.Class))
        self.graph.add((union, OWL.unionOf, self._list([self._nodes[Class, key] for key in keys])))
        return union

    def _list(self, members: Sequence[Node]) -> Node:
        rest: Node = RDF.nil
        for member in reversed(members):
            head = self._blank()
            self.graph.add((head, RDF.first, member))
            self.graph.add((head, RDF.rest, rest))
            rest = head
        return rest

    def _blank(self) -> BNode:
        return BNode(f"b{next(self._blanks)}")


def _of_term(term: Class | Property, node: URIRef) -> list[tuple[Node, Node]]:
    texts = {RDFS.label: term.label, RDFS.comment: term.description or None, OURS.key: term.key}
    if term.iri != str(node):
        texts[OURS.iri] = term.iri
    return [(predicate, Literal(text)) for predicate, text in texts.items() if text is not None]


def _is_usable(iri: str) -> bool:
    """`Term.iri` is free text. What cannot name the term in RDF travels as an annotation."""
    is_ours = iri.startswith(OUR_URN)
    return bool(_ABSOLUTE_IRI.fullmatch(iri)) and len(iri) <= MAX_IRI and can_be_term(URIRef(iri)) and not is_ours
