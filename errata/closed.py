"""The local model's two votes, as closed questions of one token each. They only keep or retract.

The reader has already asked whether the text says each fact, and would get the same answer. So the first vote asks
whether it is stated or only guessed, and the second has the model fill in a blank without being shown the answer.
"""

import re
from collections.abc import Sequence

from django.utils.translation import override

from errata.account import FIRST_VOTE, SECOND_VOTE
from errata.checks import Change
from errata.flags import Item
from errata.opinions import Opinion, Opinions, Row
from errata.passages import excerpt
from kb import amounts
from kb.llm.client import Message, Model
from kb.models import Alias, Rule, Statement, Version
from kb.names import fold
from kb.ontology.schema import Ontology
from kb.periods import UNKNOWN
from kb.reading.questions.wording import stated
from kb.wording import value_words

# In any script, this leaves room in the local model's context.
MOST_CHARACTERS = 2000
# Quotes that start within one stride share a passage, and so its cached prefix.
_STRIDE = 800
_LONGEST_END = 200
LEAST_DOUBT = 0.75
# A fact's end has failed to fill its blank below this probability.
MOST_FILLING = 0.05
# An answer that opens with an article or a mark may go on to be anything.
_VAGUE = re.compile(r"the|an?|\W*")
_MOST_VAGUE = 0.5

STATED, GUESSED, _BLANK = "stated", "guessed", "___"
_REASON = "The text does not state it: the local model takes it for a guess."
_EXAMPLE = "Rhea Castell, who chairs the Chilean charity Lumen, spoke at Kestrel Bank in Arden."
_TURNS = (
    ("system", "Answer from the text alone, in a word."),
    ("user", f"Text: {_EXAMPLE}\nFill in: Rhea Castell was born in {_BLANK}."),
    ("assistant", "unknown"),
    ("user", f"Fill in: Lumen is in {_BLANK}."),
    ("assistant", "Chile"),
    ("user", "Stated or guessed: Rhea Castell works for Kestrel Bank."),
    ("assistant", GUESSED),
    ("user", "Stated or guessed: Kestrel Bank is in Arden."),
    ("assistant", STATED),
)


class ClosedQuestions:
    def __init__(self, model: Model, version: Version, ontology: Ontology) -> None:
        self.model, self.version, self.ontology = model, version, ontology

    def ask(self, items: Sequence[Item]) -> Opinions:
        return Opinions([Opinion(self._row(item), item) for item in sorted(items, key=lambda item: item.span)])

    def seconded(self, changes: Sequence[Change]) -> list[Change]:
        return [change for change in changes if change.item and self._fills_no_blank(change.item)]

    def _row(self, item: Item) -> Row:
        claim = self._claim(item.said, item.said.subject.name, self._target(item.said))
        odds = self.model.choose(FIRST_VOTE, self._messages(item, f"Stated or guessed: {claim}."), [STATED, GUESSED])
        if odds[GUESSED] < LEAST_DOUBT:
            return Row(verdict="keep")
        return Row(verdict="retract", quote=item.said.quote, reason=_REASON)

    def _fills_no_blank(self, item: Item) -> bool:
        said = item.said
        # What a rule implies is unstated by nature, and a yes or no leaves no blank.
        is_implied = said.rule is not None and said.rule.kind != Rule.Kind.BINDING
        if is_implied or self.ontology.properties[said.property].datatype == "boolean":
            return False
        target = self._target(said)
        names = _names(said.object) if said.object else [target, said.value]
        if self._may_fill(item, self._claim(said, said.subject.name, _BLANK), names):
            return False
        # Of two authors the model names the first, which says nothing against the second.
        others = self.version.statements.filter(subject=said.subject, property=said.property)
        if others.exclude(claim__in=item.claims).exists():
            return not self._may_fill(item, self._claim(said, _BLANK, target), _names(said.subject))
        return True

    def _may_fill(self, item: Item, claim: str, names: Sequence[str]) -> bool:
        odds = self.model.first_tokens(SECOND_VOTE, self._messages(item, f"Fill in: {claim}."))
        words = re.findall(r"\w+", fold(" ".join(names)))
        filling = vague = 0.0
        for token, share in odds.items():
            begun = re.sub(r"\W", "", fold(token))
            if begun and any(word.startswith(begun) for word in words):
                filling += share
            elif _VAGUE.fullmatch(begun):
                vague += share
        return not odds or filling >= MOST_FILLING or vague >= _MOST_VAGUE

    def _claim(self, said: Statement, subject: str, target: str) -> str:
        """In its own tense: a small model denies that one who has left "works for" anybody."""
        written = self.version.date
        is_coming = bool(written) and said.valid_from[: len(written)] > written
        is_over = said.valid_to == UNKNOWN or (bool(said.valid_to) and (not written or said.valid_to <= written))
        tense = "future" if is_coming else "past" if is_over else ""
        return stated(self.ontology.properties[said.property], subject, target, tense)

    def _target(self, said: Statement) -> str:
        declared = self.ontology.properties[said.property]
        if said.object:
            return said.object.name
        if declared.datatype == "boolean":
            return "" if said.value == "true" else said.value
        # A pushed number has no words of its own, and the model may not see "1200000" in "1.2 million".
        amounts_quoted = amounts.find(said.quote) if declared.datatype == "number" else ()
        written = said.value_words or next((one.words for one in amounts_quoted if one.amount.value == said.value), "")
        with override("en"):
            return (written or value_words(said.value, said.unit, declared))[:_LONGEST_END]

    def _messages(self, item: Item, question: str) -> list[Message]:
        start = item.span[0] - item.span[0] % _STRIDE
        text = excerpt(self.version.text, [(start, start + _STRIDE * 3 // 2)], MOST_CHARACTERS)
        if item.said.quote not in text:
            text = excerpt(self.version.text, [item.span], MOST_CHARACTERS)
        turns = (*_TURNS, ("user", f"Text: {text}\n{question}"))
        return [{"role": role, "content": content} for role, content in turns]


def _names(alias: Alias) -> list[str]:
    return [alias.name, *alias.other_names.values_list("name", flat=True).distinct()]
