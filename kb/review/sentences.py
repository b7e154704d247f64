"""A card's claims in words."""

from kb.ledger.describe import FactView
from kb.models import Base
from kb.ontology.schema import Ontology
from kb.ontology.store import ontology_of
from kb.review.cards import Card, Sentence
from kb.wording import value_words


def sentence_of(claim: FactView | Sentence, ontology: Ontology) -> Sentence:
    if isinstance(claim, Sentence):
        return claim
    declared = ontology.properties.get(claim["property"])
    value = value_words(claim["value"] or "", claim["unit"] or "", declared)
    return Sentence(
        claim["subject"]["name"],
        declared.shown_title if declared else claim["property"],
        claim["object"]["name"] if claim["object"] else value,
        claim["valid_from"] or "",
        claim["valid_to"] or "",
        claim["subject"]["id"],
    )


def gist(base: Base, card: Card) -> str:
    """Its first claim, as the log words one."""
    return str(sentence_of(card.exhibits[0].claim, ontology_of(base))) if card.exhibits else ""
