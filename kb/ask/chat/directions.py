"""At which end of a property a name stands, when it could stand at either: who reports to whom."""

import re
from typing import NamedTuple

from kb.ask.chat.cues import SMALL_WORDS
from kb.ask.chat.query import End
from kb.ontology.schema import Property


class _Words(NamedTuple):
    """Verbs that run the property's way or against it, and nouns for what stands at each end."""

    along: str = ""
    against: str = ""
    subjects: str = ""
    objects: str = ""


_BY_LABEL = {
    "reports? to": _Words("answer|under", "manag|supervis", "report|subordinate", "boss|manager|supervisor"),
    "^manages": _Words("supervis", "report|answer", "boss|manager|supervisor", "report|subordinate"),
    "^supplies": _Words("sell|sold|provid|deliver", "buy|bought|sourc|purchas", "vendor", "customer|client"),
    "part of|located in": _Words(
        "belong|lie", "own|contain|includ", "subsidiar|division|department|part", "parent|owner"
    ),
}
_PREPOSITIONS = ("of", "in", "to", "by", "for", "on", "with")


def end_by_wording(question: str, name: str, declared: Property) -> End | None:
    """None when the question uses no word whose direction is known."""
    label = declared.title.lower().split()
    words = next((words for fits, words in _BY_LABEL.items() if re.search(fits, " ".join(label))), _Words())
    root = re.sub(r"(?:ies|es|s|ed|e|y)$", "", next((word for word in label if word not in SMALL_WORDS), ""))
    if len(root) > 2 and (label[0].endswith("s") or label[-1] in _PREPOSITIONS):
        verb, doer = re.escape(root), f"{re.escape(root)}i?[eo]r"
        own = _Words(against=verb, objects=doer) if label[-1] == "by" else _Words(along=verb, subjects=doer)
        words = _Words(*("|".join(filter(None, pair)) for pair in zip(words, own, strict=True)))
    return _by_noun(question, name, words) or _by_verb(question, name, words)


def _by_noun(question: str, name: str, words: _Words) -> End | None:
    """The suppliers of X are those who supply X."""
    ends: dict[End, str] = {"subject": words.objects, "object": words.subjects}
    for end, nouns in ends.items():
        noun, named = rf"(?:{nouns})(?:e?s|y|ies)?\b", re.escape(name)
        # "Is X part of Y" has the verb, and no noun.
        if nouns and re.search(
            rf"{named}'s (?:\w+ )?{noun}|\b(?!part of){noun} (?:\w+ )?(?:of|to) (?:the )?{named}"
            rf"|\b{noun} d(?:o|oes|id) (?:the )?{named} have",
            question,
        ):
            return end
        if nouns and re.search(rf"{named} (?:an?|the) {noun}", question):
            return "object" if end == "subject" else "subject"
    return None


def _by_verb(question: str, name: str, words: _Words) -> End | None:
    for verbs, is_against in ((words.along, False), (words.against, True)):
        used = re.search(rf"(?<!the )\b(?:{verbs})(?:e|e?s|ed|y|ie[sd]|y?ing)?\b( by\b)?", question)
        if verbs and used and name in question:
            # In "Who do we buy from at X?" the name is who "we" are.
            acts = question.index(name) < used.start() or question[: used.start()].endswith("we ")
            return "subject" if acts ^ bool(used[1]) ^ is_against else "object"
    return None
