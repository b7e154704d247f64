"""How well each property fits a question, by its words, the kind of answer wanted, and the facts at hand."""

import re
from collections.abc import Sequence
from typing import NamedTuple, get_args

from kb.ask.chat.query import End
from kb.ask.chat.words import in_english, stems, topic_stems, without_placeholders
from kb.models import Base, Fact
from kb.ontology.schema import Ontology, Property
from kb.reading.english.cues import cues_of, takes_titles

# What a class is, going by its keys, and the words that ask for one.
_KINDS = {
    "person": ("person|human", r"\b(?:who|whom|whose|people|persons?|anyone)\b|谁"),
    "organization": (
        "organi[sz]ation|company",
        r"\b(?:compan(?:y|ies)|firms?|organi[sz]ations?|business(?:es)?)\b|公司",
    ),
    "place": ("place|location", r"\b(?:city|town|county|country|region)\b"),
    "whereabouts": ("place|location", r"\bwhere\b|哪里|哪儿"),
    "number": ("", r"\bhow\s+(?:much|large|big|high)\b|多少(?![个位名家人])"),
    "date": ("", r"\bwhen\b|\bdate\b|什么时候|何时"),
}
_A_ROLE = re.compile(r"\b(?:roles?|positions?|posts?|jobs?)\b", re.IGNORECASE)
_PREPOSITIONS = ("on", "for", "to", "in", "of")


class Weighed(NamedTuple):
    declared: Property
    # In natural logarithms of the odds.
    weight: float
    is_signalled: bool
    # No word of the question is left that might ask for something else.
    accounts_for_all: bool


def properties_in_use(base: Base, entity_ids: Sequence[int]) -> set[str]:
    """Those that the entities have ever had."""
    ends = (Fact.objects.filter(base=base, **{f"{end}_id__in": entity_ids}) for end in get_args(End))
    return {key for facts in ends for key in facts.values_list("property", flat=True).distinct()}


def weigh(ontology: Ontology, masked: str, classes: Sequence[str], in_use: set[str], names: str) -> list[Weighed]:
    """The likeliest first. With no class to go by, only those that a word signals."""
    text = in_english(without_placeholders(masked))
    asked = stems(text)
    wanted = {kind for kind, (_, words) in _KINDS.items() if re.search(words, text, re.IGNORECASE)}
    class_words = stems(" ".join(declared.title for declared in ontology.classes.values()))
    found = []
    for declared in ontology.properties.values():
        ends = [{*ends_for(ontology, declared, class_key)} for class_key in classes]
        its_cues = cues_of(declared, ontology)
        if classes and declared.key not in in_use and (not any(ends) or its_cues.rule_out(names)):
            continue
        signals = [match[0] for match in its_cues.found_in(text)]
        signals += _A_ROLE.findall(text) if takes_titles(declared) else []
        label, described = stems(declared.title), stems(declared.description[:300])
        share = len(label & asked) / max(len(label), 1)
        weight = 2 * share + 2 * bool(signals) + 0.7 * min(len(asked & described - label - class_words), 2)
        is_signalled = weight >= 2
        weight += 1.5 * (declared.key in in_use) + _has_its_preposition(declared, text)
        if classes:
            own = next(filter(None, ends), set())
            weight += max((_answer_fit(ontology, declared, end, wanted, asked) for end in own), default=0)
            weight += 1.5 * (len(ends) > 1 and all(ends) and len(set().union(*ends)) > 1)
        left = topic_stems(text) - label - described - class_words - stems(" ".join(signals))
        if classes or is_signalled:
            found.append(Weighed(declared, weight, is_signalled, is_signalled and not left))
    return sorted(found, key=lambda one: -one.weight)


def _has_its_preposition(declared: Property, text: str) -> bool:
    """It tells "works on" from "works for"."""
    *_, verb, last = ["", "", *declared.title.lower().split()]
    return last in _PREPOSITIONS and bool(re.search(rf"\b{re.escape(verb[:4])}\w*\s+{last}\b(?!\s*·)", text))


def _answer_fit(ontology: Ontology, declared: Property, end: End, wanted: set[str], asked: set[str]) -> float:
    """Whether the other end is the kind of thing wanted: a person for "who", a number for "how much"."""
    far = () if declared.datatype else far_classes(declared, end)
    if not (declared.datatype or far):
        return 0
    kinds = {declared.datatype or ""} | {kind for kind in _KINDS for key in far if is_a(ontology, key, kind)}
    if kinds & wanted or any(stems(ontology.classes[key].title) & asked for key in far):
        return 1
    # Anything can be asked "when", and an organization can be a "who" or a "where".
    unmet = wanted - {"date"} - ({"person", "whereabouts"} if "organization" in kinds else set())
    return -4 if "number" in unmet else -2.5 if unmet else 0


def is_a(ontology: Ontology, class_key: str, kind: str) -> bool:
    keys = _KINDS[kind][0]
    return bool(keys) and any(re.search(keys, key, re.IGNORECASE) for key in ontology.lineage(class_key))


def far_classes(declared: Property, end: End) -> tuple[str, ...]:
    return declared.range if end == "subject" else declared.domain


def ends_for(ontology: Ontology, declared: Property, class_key: str) -> list[End]:
    sides: dict[End, tuple[str, ...]] = {"subject": declared.domain}
    if not declared.datatype:
        sides["object"] = declared.range
    return [
        end
        for end, allowed in sides.items()
        if not allowed or any(ontology.related(class_key, other) for other in allowed)
    ]
