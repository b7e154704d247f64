"""What the two sides of a duplicate pair have in common, apart from their names."""

from governance.duplicates.sides import Side
from kb.ledger.describe import FactView
from kb.names import fold
from kb.ontology.schema import Ontology
from kb.quotes import squeeze, still_stands


def quotes_of(side: Side) -> list[str]:
    return list(dict.fromkeys(squeeze(quote["quote"]) for fact in side["facts"] for quote in fact["evidence"]))


def share_a_fact(one: Side, other: Side) -> bool:
    return any(far_end(mine, one) == far_end(theirs, other) for mine, theirs in alike(one, other))


def are_linked(one: Side, other: Side, ontology: Ontology) -> bool:
    """To a third entity, by a fact of one and a fact or quote of the other. Strangers share towns: no place counts."""
    for side, far in ((one, other), (other, one)):
        for fact in side["facts"]:
            end = fact["object"] if is_subject(fact, side) else fact["subject"]
            if end and end["id"] != far["id"] and "place" not in ontology.properties[fact["property"]].range:
                is_quoted = any(still_stands(end["name"], quote) for quote in quotes_of(far))
                if is_quoted or any(far_end(theirs, far) == end["id"] for theirs in far["facts"]):
                    return True
    return False


def alike(one: Side, other: Side) -> list[tuple[FactView, FactView]]:
    """Their facts under one property, with both at the same end."""
    return [
        (mine, theirs)
        for mine in one["facts"]
        for theirs in other["facts"]
        if mine["property"] == theirs["property"] and is_subject(mine, one) == is_subject(theirs, other)
    ]


def is_subject(fact: FactView, side: Side) -> bool:
    return fact["subject"]["id"] == side["id"]


def far_end(fact: FactView, side: Side) -> int | str:
    if not is_subject(fact, side):
        return fact["subject"]["id"]
    return fact["object"]["id"] if fact["object"] else fold(fact["value"] or "")
