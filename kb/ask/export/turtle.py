"""Turtle. A bare triple would claim to hold always, so each fact is an rdf:Statement with its days and its quotes."""

from collections.abc import Iterable, Iterator
from datetime import datetime

from rdflib import PROV, RDF, RDFS, XSD, Literal, URIRef

from kb.ledger.describe import EvidenceView, FactView, Named
from kb.ledger.queries import find_entities, spell_instant
from kb.models import Base
from kb.ontology.owl.vocabulary import OURS, mint
from kb.ontology.owl.writing import iris_of
from kb.ontology.schema import Class, Property
from kb.ontology.store import ontology_of
from kb.periods import UNKNOWN
from kb.values import canonical

_DATE_TYPES = {4: "xsd:gYear", 7: "xsd:gYearMonth", 10: "xsd:date"}
_MARKS = ("temporary", "disputed", "stale", "implied", "derived")


def write(base: Base, moment: datetime, batches: Iterable[list[FactView]]) -> Iterator[bytes]:
    own = f"urn:factledger:base:{base.id}"
    prefixes = {"rdf": RDF, "rdfs": RDFS, "xsd": XSD, "prov": PROV, "factledger": OURS}
    prefixes |= {kind: f"{own}:{kind}:" for kind in ("entity", "fact", "document")}
    yield "".join(f"@prefix {prefix}: <{iri}> .\n" for prefix, iri in prefixes.items()).encode()
    known = f'factledger:asOf "{spell_instant(moment)}"^^xsd:dateTime'
    yield _about(f"<{own}>", [f"rdfs:label {_text(base.name)}", known]).encode()
    writer = _Writer(base, moment)
    for batch in batches:
        yield "".join([*writer.entities(batch), *map(writer.fact, batch)]).encode()


class _Writer:
    def __init__(self, base: Base, moment: datetime) -> None:
        self.base, self.moment, self.ontology = base, moment, ontology_of(base)
        self.iris = iris_of(self.ontology)

    def _term(self, kind: type[Class | Property], key: str) -> str:
        return (self.iris.get((kind, key)) or URIRef(mint(kind, key))).n3()

    def entities(self, facts: list[FactView]) -> Iterator[str]:
        """Described again in each batch that names them, which RDF allows, so that memory stays flat."""
        ids = {end["id"] for fact in facts for end in (fact["subject"], fact["object"]) if end}
        found = find_entities(self.base, self.moment).filter(entity_id__in=ids).order_by("entity_id")
        for entity, name, class_key in found.values_list("entity_id", "name", "class_key"):
            yield _about(f"entity:{entity}", [f"a {self._term(Class, class_key)}", f"rdfs:label {_text(name)}"])

    def fact(self, fact: FactView) -> str:
        fields = dict(fact)
        dates = {"validFrom": "valid_from", "validTo": "valid_to", "holdsFrom": "holds_from", "holdsTo": "holds_to"}
        said = [
            "a rdf:Statement",
            f"rdf:subject {_entity(fact['subject'])}",
            f"rdf:predicate {self._term(Property, fact['property'])}",
            f"rdf:object {_entity(fact['object']) if fact['object'] else self._value(fact)}",
            *([f"factledger:unit {_text(fact['unit'])}"] if fact["unit"] else []),
            *(f"factledger:{name} {_date(str(fields[field]))}" for name, field in dates.items() if fields[field]),
            f'factledger:confidence "{fact["confidence"]}"^^xsd:double',
            *(f"factledger:{mark} true" for mark in _MARKS if fields[mark]),
            *(f"prov:wasDerivedFrom fact:{premise}" for premise in fact["premises"]),
            *(f"factledger:evidence {_evidence(evidence)}" for evidence in fact["evidence"]),
        ]
        return _about(f"fact:{fact['id']}", said)

    def _value(self, fact: FactView) -> str:
        declared, value = self.ontology.properties.get(fact["property"]), fact["value"] or ""
        datatype = declared.datatype if declared else None
        try:
            # The property may have had another datatype at the moment exported.
            if canonical(value, datatype) != value:
                return _text(value)
        except ValueError:
            return _text(value)
        typed = {"number": "xsd:decimal", "boolean": "xsd:boolean"}.get(datatype or "")
        return _date(value) if datatype == "date" else f'"{value}"^^{typed}' if typed else _text(value)


def _about(subject: str, said: list[str]) -> str:
    return f"\n{subject} " + " ;\n    ".join(said) + " .\n"


def _entity(end: Named) -> str:
    return f"entity:{end['id']}"


def _text(text: str) -> str:
    return Literal(text).n3()


def _date(text: str) -> str:
    return _text(text) if text == UNKNOWN else f'"{text}"^^{_DATE_TYPES[len(text)]}'


def _evidence(evidence: EvidenceView) -> str:
    said = [f"prov:value {_text(evidence['quote'])}"]
    if document := evidence["document"]:
        said += [f"prov:wasQuotedFrom document:{document['id']}", f"factledger:documentName {_text(document['name'])}"]
        said += [f"factledger:documentDate {_date(document['date'])}"] if document["date"] else []
    return f"[ {' ; '.join(said)} ]"
