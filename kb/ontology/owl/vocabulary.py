"""The IRIs that mean something to import and export."""

import re
from urllib.parse import quote, unquote

from rdflib import DCTERMS, OWL, RDF, RDFS, SKOS, XSD, BNode, Namespace, URIRef
from rdflib.term import Node

from kb.ontology.schema import Class, Datatype, Property

Kind = type[Class] | type[Property]

OUR_URN = "urn:factledger:"
# For what OWL has no word for.
OURS = Namespace("urn:factledger:vocabulary#")
MINTED: dict[Kind, str] = {Class: "urn:factledger:class#", Property: "urn:factledger:property#"}

_BUILT_IN = {"rdf": str(RDF), "rdfs": str(RDFS), "owl": str(OWL), "xsd": str(XSD), "factledger": str(OURS)}
_SCHEMA_ORG = ("https://schema.org/", "http://schema.org/")
_PREFIXES = [
    *_BUILT_IN.items(),
    ("skos", str(SKOS)),
    ("dcterms", str(DCTERMS)),
    *(("schema", namespace) for namespace in _SCHEMA_ORG),
]


def schema_org(*names: str) -> list[URIRef]:
    return [URIRef(namespace + name) for name in names for namespace in _SCHEMA_ORG]


def _xsd(names: str) -> list[URIRef]:
    return [URIRef(str(XSD) + name) for name in names.split()]


LABELS = (RDFS.label, SKOS.prefLabel)
# The last is the OBO ontologies' "definition".
DESCRIPTIONS = (
    RDFS.comment,
    SKOS.definition,
    DCTERMS.description,
    URIRef("http://purl.obolibrary.org/obo/IAO_0000115"),
)
DOMAIN_INCLUDES = (*schema_org("domainIncludes"), URIRef("http://purl.org/dc/dcam/domainIncludes"))
RANGE_INCLUDES = (*schema_org("rangeIncludes"), URIRef("http://purl.org/dc/dcam/rangeIncludes"))
INVERSES = (OWL.inverseOf, *schema_org("inverseOf"))
EVERYTHING = (OWL.Thing, RDFS.Resource)
CLASS_TYPES = (OWL.Class, RDFS.Class)
DATATYPE_TYPES = (RDFS.Datatype, OWL.DataRange, *schema_org("DataType"))
AXIOM_TYPES = {
    "functional": OWL.FunctionalProperty,
    "inverse_functional": OWL.InverseFunctionalProperty,
    "transitive": OWL.TransitiveProperty,
    "symmetric": OWL.SymmetricProperty,
}
PROPERTY_TYPES = (RDF.Property, OWL.ObjectProperty, OWL.DatatypeProperty, *AXIOM_TYPES.values())

XSD_OF: dict[Datatype, URIRef] = {"text": XSD.string, "number": XSD.decimal, "date": XSD.date, "boolean": XSD.boolean}
_SPELLINGS: dict[Datatype, list[URIRef]] = {
    "text": [
        *_xsd("string normalizedString token language Name NCName NMTOKEN anyURI"),
        *(RDFS.Literal, RDF.langString, RDF.PlainLiteral, RDF.XMLLiteral, RDF.HTML, RDF.JSON),
        *schema_org("Text", "URL", "Time", "DataType", "CssSelectorType", "XPathType", "PronounceableText"),
    ],
    "number": [
        *_xsd("decimal integer float double long int short byte unsignedLong unsignedInt unsignedShort unsignedByte"),
        *_xsd("positiveInteger negativeInteger nonPositiveInteger nonNegativeInteger"),
        *(OWL.real, OWL.rational, *schema_org("Number", "Integer", "Float")),
    ],
    "date": [*_xsd("date dateTime dateTimeStamp gYear gYearMonth"), *schema_org("Date", "DateTime")],
    "boolean": [XSD.boolean, *schema_org("Boolean")],
}
DATATYPES: dict[Node, Datatype] = {iri: datatype for datatype, iris in _SPELLINGS.items() for iri in iris}


def can_be_term(node: Node) -> bool:
    """Blank nodes and the words of RDF and OWL themselves are no class or property of a base."""
    return isinstance(node, URIRef) and not str(node).startswith(tuple(_BUILT_IN.values())) and node not in DATATYPES


def short(node: Node | str) -> str:
    for prefix, namespace in _PREFIXES:
        if str(node).startswith(namespace):
            return f"{prefix}:{str(node).removeprefix(namespace)}"
    return "(unnamed)" if isinstance(node, BNode) else str(node)


def mint(kind: Kind, key: str) -> str:
    """The IRI of a term that has none."""
    return MINTED[kind] + quote(key, safe=":")


def minted_key(kind: Kind, iri: str) -> str | None:
    return unquote(iri.removeprefix(MINTED[kind])) if iri.startswith(MINTED[kind]) else None


def local_name(iri: str) -> str:
    return unquote(re.split(r"[#/:]", iri.rstrip("#/"))[-1])
