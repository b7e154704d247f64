"""Accounts for every triple that drafting did not use."""

from rdflib import OWL, RDF, BNode
from rdflib.term import Node

from kb.ontology.owl import vocabulary as words
from kb.ontology.owl.report import Findings
from kb.ontology.owl.triples import Triples
from kb.ontology.owl.vocabulary import can_be_term, short


def report_leftovers(triples: Triples, terms: set[str], left_out: Findings) -> None:
    # An unnamed node is reported with whatever points to it.
    inner = {value for subject, _, value in triples.all() if isinstance(value, BNode) and value != subject}
    for subject, predicate, value in triples.unused():
        if predicate == OWL.imports:
            left_out.add("Ontologies that the file imports: nothing is fetched, so import each yourself", str(value))
        elif str(subject) in terms:
            left_out.add(_unused_of_term(predicate, value), short(subject))
    for subject in triples.subjects():
        if str(subject) not in terms and subject not in inner and not str(subject).startswith(words.OUR_URN):
            left_out.add(*_not_a_term(triples, subject))


def _unused_of_term(predicate: Node, value: Node) -> str:
    if predicate in (*words.LABELS, *words.DESCRIPTIONS):
        return "Further labels and descriptions: a term keeps one of each, in one language"
    if predicate == RDF.type:
        return f"The type {short(value)}" if not can_be_term(value) else "Types of a class or property"
    return f"Statements with {short(predicate)}"


def _not_a_term(triples: Triples, subject: Node) -> tuple[str, str]:
    name = short(subject)
    if isinstance(subject, BNode):
        types = triples.values(subject, RDF.type)
        return "Axioms and things without a name", f"a {min(map(short, types))}" if types else name
    if triples.is_a(subject, OWL.Ontology):
        return "What the file says of the ontology itself", name
    if triples.is_a(subject, OWL.AnnotationProperty, OWL.OntologyProperty):
        return "Annotation properties", name
    if triples.is_a(subject, *words.DATATYPE_TYPES, *words.CLASS_TYPES) or not can_be_term(subject):
        return "Definitions of datatypes and of the words of RDF itself", name
    return "Individuals, and other things that are neither class nor property", name
