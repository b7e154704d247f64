"""The local model's verdict on a duplicate pair. Its word alone merges nothing: the names or the facts must agree."""

from governance.duplicates.pairs import PairView
from governance.duplicates.sides import Side
from governance.governor.items import Item, Verdict
from governance.governor.questions import prompts
from governance.governor.questions.judge import Judge
from kb.ledger.describe import FactView
from kb.names import fold
from kb.ontology.schema import Ontology
from kb.quotes import squeeze

_EVEN = 0.5
_QUOTES, _LONGEST = 2, 200
# These differences leave the name the same.
_SAME_NAME = ("spelling", "legal_form")
# These leave it the same only if something else ties the two.
_FITTING_NAME = ("initials", "acronym", "typo", "short_form", "other_name", "extension")


def verdict(judge: Judge, item: Item) -> Verdict:
    assert item.pair
    pair = item.pair
    same = judge.yes(prompts.about_names(_as_told(pair["entity"]), _as_told(pair["into"])))
    opinion = f"The model gave {same:.0%} that they are the same."
    # A ground that code has found counts for as much as the model does.
    if ground := _sets_apart(pair, judge.ontology):
        return Verdict("keep_apart", (2 - same) / 2, f"{ground} {opinion}")
    if ground := _ties(pair, judge.ontology):
        return Verdict("merge", (1 + same) / 2, f"{ground} {opinion}")
    caveat = "Nothing but their names ties them together or sets them apart."
    if same >= _EVEN:
        return Verdict("merge", same / 2, f"{pair['reason']} {opinion}", caveat=caveat)
    return Verdict("keep_apart", (1 - same) / 2, f"{pair['reason']} {opinion}")


def _as_told(side: Side) -> tuple[str, str]:
    quotes = dict.fromkeys(squeeze(quote["quote"])[:_LONGEST] for fact in side["facts"] for quote in fact["evidence"])
    return side["name"], " ".join(list(quotes)[:_QUOTES])


def _sets_apart(pair: PairView, ontology: Ontology) -> str:
    one, other = pair["entity"], pair["into"]
    if any(_far_end(fact, side) == far["id"] for side, far in ((one, other), (other, one)) for fact in side["facts"]):
        return "A fact links one of them to the other."
    if "number" in pair["cautions"]:
        return "Their names differ by a number or a version."
    if pair["signal"] in _SAME_NAME and not pair["cautions"]:
        return ""
    for mine, theirs in _alike(one, other):
        declared = ontology.properties[mine["property"]]
        is_single = declared.functional if _is_subject(mine, one) else declared.inverse_functional
        if is_single and _far_end(mine, one) != _far_end(theirs, other) and not _neighbours(one) & _neighbours(other):
            return f"They differ in “{declared.title}”, and share no fact."
    return ""


def _ties(pair: PairView, ontology: Ontology) -> str:
    one, other = pair["entity"], pair["into"]
    is_shared = bool(_neighbours(one) & _neighbours(other))
    if set(pair["cautions"]) - ({"extra_word"} if is_shared and _repeat_a_fact(one, other) else set()):
        return ""
    if pair["signal"] in _SAME_NAME:
        return pair["reason"]
    if any(fold(side["name"]) in map(fold, far["names"]) for side, far in ((one, other), (other, one))):
        return "" if pair["signal"] == "same_name" else "A document gives one of them the other's name."
    if pair["signal"] in _FITTING_NAME and is_shared:
        return f"{pair['reason']} Both are linked to the same third entity."
    if pair["signal"] == "short_form" and "person" not in ontology.lineage(one["class_key"]):
        return pair["reason"]
    return ""


def _alike(one: Side, other: Side) -> list[tuple[FactView, FactView]]:
    """Their facts under one property, with both at the same end."""
    return [
        (mine, theirs)
        for mine in one["facts"]
        for theirs in other["facts"]
        if mine["property"] == theirs["property"] and _is_subject(mine, one) == _is_subject(theirs, other)
    ]


def _repeat_a_fact(one: Side, other: Side) -> bool:
    return any(_far_end(mine, one) == _far_end(theirs, other) for mine, theirs in _alike(one, other))


def _is_subject(fact: FactView, side: Side) -> bool:
    return fact["subject"]["id"] == side["id"]


def _far_end(fact: FactView, side: Side) -> int | str:
    if not _is_subject(fact, side):
        return fact["subject"]["id"]
    return fact["object"]["id"] if fact["object"] else fold(fact["value"] or "")


def _neighbours(side: Side) -> set[int]:
    return {end for fact in side["facts"] if isinstance(end := _far_end(fact, side), int)}
