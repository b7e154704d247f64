"""A claim in words, for the model and for the record."""

from kb.ledger.drafts import ReadStatement
from kb.models import Statement
from kb.ontology.schema import Ontology
from kb.periods import UNKNOWN

Claim = Statement | ReadStatement


def target_of(claim: Claim) -> str:
    return claim.object.name if claim.object else f"{claim.value} {claim.unit or ''}".strip()


def sentence(claim: Claim, ontology: Ontology) -> str:
    return f"{claim.subject.name} · {ontology.properties[claim.property or ''].title} · {target_of(claim)}"


def tense(claim: Claim) -> str:
    """Without it, a model takes "has left" for a denial of "works for"."""
    if claim.valid_to:
        return " (ended)" if claim.valid_to == UNKNOWN else f" (until {claim.valid_to})"
    return f" (from {claim.valid_from})" if claim.valid_from else ""
