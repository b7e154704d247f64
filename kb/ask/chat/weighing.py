"""How well each property fits a question, by its words, the kind of answer wanted, and the facts at hand."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple, get_args

from kb.ask.chat import cues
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
    "number": ("", r"\bhow\s+(?:much|large|big|high)\b|\bwhat\b.*\b(?:cost|spend|worth)\b|多少(?![个位名家人])"),
    "date": ("", r"\bwhen\b|\bdate\b|什么时候|何时"),
}
_A_ROLE = re.compile(r"\b(?:roles?|positions?|posts?|jobs?|work\w*\s+as)\b", re.IGNORECASE)
# "How much" is never answered by a name.
_NO_NUMBER = -math.inf
_MOST_PHRASES = 50
_PREPOSITIONS = ("on", "for", "to", "in", "of")


class Weighed(NamedTuple):
    declared: Property
    # In natural logarithms of the odds.
    weight: float
    is_signalled: bool
    # No word of the question is left that might ask for something else.
    accounts_for_all: bool


class _Words(NamedTuple):
    text: str
    uninflected: str
    stems: set[str]
    topic: set[str]
    # The kinds of answer that it asks for.
    wanted: set[str]
    of_classes: set[str]


def properties_in_use(base: Base, entity_ids: Sequence[int]) -> set[str]:
    """Those that the entities have ever had."""
    ends = (Fact.objects.filter(base=base, **{f"{end}_id__in": entity_ids}) for end in get_args(End))
    return {key for facts in ends for key in facts.values_list("property", flat=True).distinct()}


def is_an_unbound_phrase(base: Base, topic: set[str]) -> bool:
    """The documents then answer better than the nearest property would."""
    if not topic:
        return False
    unbound = base.signatures.filter(phrase__contains=max(sorted(topic), key=len), rules=None)
    return any(topic <= stems(phrase) for phrase in unbound.values_list("phrase", flat=True)[:_MOST_PHRASES])


def weigh(ontology: Ontology, masked: str, classes: Sequence[str], in_use: set[str], names: str) -> list[Weighed]:
    """The likeliest first. With no class to go by, only those that a word signals."""
    text = in_english(without_placeholders(masked))
    words = _Words(
        text=text,
        uninflected=re.sub(r"(?<=\w\w[^s\W])(?:s|ing)\b", "", text),
        stems=stems(text),
        topic=topic_stems(text),
        wanted={kind for kind, (_, asking) in _KINDS.items() if re.search(asking, text, re.IGNORECASE)},
        of_classes=stems(" ".join(declared.title for declared in ontology.classes.values())),
    )
    found = []
    for declared in ontology.properties.values():
        ends = [{*ends_for(ontology, declared, class_key)} for class_key in classes]
        if classes and declared.key not in in_use and (not any(ends) or cues_of(declared, ontology).rule_out(names)):
            continue
        one = _by_words(ontology, declared, words)
        fit = max((_answer_fit(ontology, declared, end, words) for end in next(filter(None, ends), ())), default=0)
        links_the_names = len(ends) > 1 and all(ends) and len(set().union(*ends)) > 1
        weight = one.weight + fit + 1.5 * (declared.key in in_use) + 1.5 * links_the_names
        if (classes or one.is_signalled) and fit > _NO_NUMBER:
            found.append(one._replace(weight=weight, is_signalled=one.is_signalled and fit >= 0))
    has_signal = any(one.is_signalled for one in found)

    def adjusted(one: Weighed) -> Weighed:
        """Failing any signal, a description's own synonyms count: whoever "runs" a thing also "heads" it."""
        if has_signal:
            return one._replace(weight=one.weight - 1.5 * (not one.is_signalled))
        by_description = cues_of(one.declared.model_copy(update={"label": "-"}), ontology)
        return one._replace(weight=one.weight + 1.8 * bool(by_description.found_in(text)))

    return sorted(map(adjusted, found), key=lambda one: -one.weight)


def _by_words(ontology: Ontology, declared: Property, words: _Words) -> Weighed:
    its_cues = cues_of(declared, ontology)
    signals = [match[0] for spelling in (words.text, words.uninflected) for match in its_cues.found_in(spelling)]
    signals += _A_ROLE.findall(words.text) if takes_titles(declared) else []
    label, described = stems(declared.title), stems(declared.description[:300])
    # A phrase such as "work from" tells more than the "work" inside it.
    weight = max((2.5 + 2.5 * (" " in signal) for signal in signals), default=0)
    weight += 2 * len(label & words.stems) / max(len(label), 1)
    weight += 0.7 * min(len(words.stems & described - label - words.of_classes), 2)
    is_signalled = weight >= 2
    turns = [*cues.BEGAN.findall(words.text), *cues.ENDED.findall(words.text), *cues.NEGATED.findall(words.text)]
    left = words.topic - label - described - words.of_classes - stems(" ".join([*signals, *turns]))
    weight += _has_its_preposition(declared, words.text)
    return Weighed(declared, weight, is_signalled, is_signalled and not left)


def _has_its_preposition(declared: Property, text: str) -> bool:
    """It tells "works on" from "works for"."""
    *_, verb, last = ["", "", *declared.title.lower().split()]
    return last in _PREPOSITIONS and bool(re.search(rf"\b{re.escape(verb[:4])}\w*\s+{last}\b(?!\s*·)", text))


def _answer_fit(ontology: Ontology, declared: Property, end: End, words: _Words) -> float:
    """Whether the other end is the kind of thing wanted: a person for "who", a number for "how much"."""
    far = () if declared.datatype else far_classes(declared, end)
    if not (declared.datatype or far):
        return 0
    kinds = {declared.datatype or ""} | {kind for kind in _KINDS for key in far if is_a(ontology, key, kind)}
    if kinds & words.wanted or any(stems(ontology.classes[key].title) & words.stems for key in far):
        return 1
    # Anything can be asked "when", and an organization can be a "who" or a "where".
    unmet = words.wanted - {"date"} - ({"person", "whereabouts"} if "organization" in kinds else set())
    return _NO_NUMBER if "number" in unmet else -2.5 if unmet else 0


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
