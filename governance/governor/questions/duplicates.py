"""The local verdict on a duplicate pair.

A small model denies that two names are one about as readily when they are as when they are not. So only what code
finds in the names and the facts merges them, and the model's word alone makes a proposal.
"""

from collections.abc import Iterator

from governance.duplicates.pairs import PairView
from governance.duplicates.sides import Side
from governance.governor.items import Item, Verdict
from governance.governor.links import alike, are_linked, far_end, is_subject, quotes_of
from governance.governor.questions import prompts, signs
from governance.governor.questions.judge import Judge
from governance.governor.words import telling_words
from kb.names import fold
from kb.ontology.schema import Ontology, Property

_EVEN = 0.5
_QUOTES, _LONGEST = 2, 200
_LONG_WORD = 7
_UNASKED = "Code found this, and the model was not asked."
# These differences leave the name the same.
_SAME_NAME = ("spelling", "legal_form")
# These leave it the same only if something else ties the two.
_FITTING_NAME = ("initials", "acronym", "typo", "short_form", "other_name")
# One thing is often written in these two ways, and what is known of it changes over time.
_EVERYDAY = (*_SAME_NAME, "initials", "short_form", "other_name")


def verdict(judge: Judge, item: Item) -> Verdict:
    assert item.pair
    pair = item.pair
    if ground := _plainly_two(pair, judge.ontology):
        return Verdict("keep_apart", 1, f"{ground} {_UNASKED}")
    if "ambiguous" in pair["cautions"]:
        return Verdict("", 0, f"One of the names fits a third entity as well. {_UNASKED}")
    apart = _sets_apart(pair, judge.ontology)
    if not apart and (tie := _ties(pair, judge.ontology)):
        return Verdict("merge", 1, f"{tie} {_UNASKED}")
    same = judge.yes(prompts.about_names(_as_told(pair["entity"]), _as_told(pair["into"])))
    reason = f"{apart or pair['reason']} The model gave {same:.0%} that they are the same."
    if apart:
        return Verdict("keep_apart", 1 - same, reason)
    caveat = "Nothing but their names ties them together or sets them apart."
    return Verdict("merge" if same >= _EVEN else "keep_apart", max(same, 1 - same), reason, caveat=caveat)


def _as_told(side: Side) -> tuple[str, str]:
    return side["name"], " ".join(quote[:_LONGEST] for quote in quotes_of(side)[:_QUOTES])


def _differences(pair: PairView, ontology: Ontology) -> Iterator[Property]:
    """The one-value properties under which the two have different values."""
    one, other = pair["entity"], pair["into"]
    for mine, theirs in alike(one, other):
        declared = ontology.properties[mine["property"]]
        first, second = sorted((str(far_end(mine, one)), str(far_end(theirs, other))))
        # "1961" and "1961-03-04" are one birth.
        differ = not f"{second}-".startswith(f"{first}-")
        if differ and (declared.functional if is_subject(mine, one) else declared.inverse_functional):
            yield declared


def _plainly_two(pair: PairView, ontology: Ontology) -> str:
    one, other = pair["entity"], pair["into"]
    if any(far_end(fact, side) == far["id"] for side, far in ((one, other), (other, one)) for fact in side["facts"]):
        return "A fact links one of them to the other."
    if "number" in pair["cautions"]:
        return "Their names differ by a number or a version."
    for declared in _differences(pair, ontology):
        if declared.temporal == "timeless" and pair["signal"] not in _SAME_NAME:
            return f"They differ in “{declared.title}”, which never changes."
    return ""


def _sets_apart(pair: PairView, ontology: Ontology) -> str:
    one, other = pair["entity"], pair["into"]
    if pair["signal"] in _EVERYDAY and "legal_forms" not in pair["cautions"]:
        return ""
    for declared in _differences(pair, ontology):
        if not declared.datatype and not are_linked(one, other, ontology):
            return f"They differ in “{declared.title}”, and have nothing in common."
    if pair["signal"] != "acronym" and set(quotes_of(one)) & set(quotes_of(other)):
        return "One sentence speaks of both."
    return f"A quote says “{word}”." if (word := _another(one, other)) else ""


def _ties(pair: PairView, ontology: Ontology) -> str:
    one, other = pair["entity"], pair["into"]
    if pair["cautions"] or _another(one, other):
        return ""
    if pair["signal"] in _SAME_NAME:
        return pair["reason"]
    if any(fold(side["name"]) in map(fold, far["names"]) for side, far in ((one, other), (other, one))):
        return "" if pair["signal"] == "same_name" else "A document gives one of them the other's name."
    if pair["signal"] == "typo" and not _is_a_slip(one["name"], other["name"]):
        return ""
    if pair["signal"] in _FITTING_NAME and are_linked(one, other, ontology):
        return f"{pair['reason']} Both are linked to the same third entity."
    # "Project Fern" and "Fern". People and companies share short names far more often.
    if pair["signal"] == "short_form" and "person" not in ontology.lineage(one["class_key"]):
        return pair["reason"]
    return ""


def _another(one: Side, other: Side) -> str:
    """The word, if any, by which a quote marks a second thing."""
    found = signs.ANOTHER.search(" ".join(quotes_of(one) + quotes_of(other)))
    return found[0] if found else ""


def _is_a_slip(one: str, other: str) -> bool:
    """Swapped letters, or a slip inside a long word. "Paul" and "Paula" are two names."""
    words = sorted(telling_words(one) ^ telling_words(other), key=len)
    short, long = (words[0], words[-1]) if words else (one, other)
    return sorted(short) == sorted(long) or (len(short) >= _LONG_WORD and (short[0], short[-1]) == (long[0], long[-1]))
