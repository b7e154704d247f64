"""Facts, entities and quotes as single lines, so that no document's text can pose as a line of its own."""

from django.utils.text import Truncator

from kb.ask.tools.results import Entity
from kb.ledger.describe import EvidenceView, FactView
from kb.ledger.timeline.claims import DOUBTFUL_BELOW
from kb.ontology.schema import Ontology
from kb.quotes import squeeze
from kb.wording import fact_interval

_MARKS = ("disputed", "doubtful", "stale", "temporary", "derived", "implied")


def one_line(text: str, longest: int = 600) -> str:
    return Truncator(squeeze(text)).chars(longest)


def marks_of(fact: FactView) -> list[str]:
    marked = {"doubtful": fact["confidence"] < DOUBTFUL_BELOW, **fact}
    return [mark for mark in _MARKS if marked[mark]]


def fact_line(fact: FactView, ontology: Ontology) -> str:
    target = fact["object"]["name"] if fact["object"] else one_line(f"{fact['value']} {fact['unit'] or ''}")
    interval = fact_interval(fact, ontology.properties.get(fact["property"])).words
    marks = "".join(f" [{mark}]" for mark in marks_of(fact))
    return f"fact {fact['id']}: {fact['subject']['name']} | {fact['property']} | {target} | {interval}{marks}"


def entity_line(entity: Entity) -> str:
    return f"entity {entity.id}: {entity.name} ({entity.class_key})"


def quote_line(evidence: EvidenceView) -> str:
    document = evidence["document"]
    source = ", ".join(filter(None, (document["name"], document["date"]))) if document else "asserted by a person"
    return f'"{one_line(evidence["quote"])}" ({source})' if evidence["quote"] else f"({source})"
