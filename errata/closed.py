"""The local model's two votes, as closed questions of one token each.

The reader has already asked whether the text says each fact, so these ask otherwise.
"""

from collections.abc import Sequence

from errata.account import FIRST_VOTE
from errata.checks import Change
from errata.flags import Item
from errata.opinions import Opinion, Opinions, Row
from errata.passages import excerpt
from errata.wording import target_of
from kb.llm.client import Model
from kb.models import Version
from kb.ontology.schema import Ontology
from kb.reading.questions.wording import stated

MOST_CHARACTERS = 2400
_STRIDE = 1000
NONE = "none of these"


class ClosedQuestions:
    def __init__(self, model: Model, version: Version, ontology: Ontology) -> None:
        self.model, self.version, self.ontology = model, version, ontology

    def ask(self, items: Sequence[Item]) -> Opinions:
        return Opinions([Opinion(self._row(item), item) for item in sorted(items, key=lambda item: item.span)])

    def seconded(self, changes: Sequence[Change]) -> list[Change]:
        return []

    def _row(self, item: Item) -> Row:
        claim = stated(self.ontology.properties[item.said.property], item.said.subject.name, target_of(item.said))
        text = excerpt(self.version.text, [item.span], MOST_CHARACTERS)
        question = f"{text}\n\nClaim: {claim}.\nIs the claim stated, implied or unsupported? Answer with one word."
        odds = self.model.choose(
            FIRST_VOTE, [{"role": "user", "content": question}], ["stated", "implied", "unsupported"]
        )
        if odds["unsupported"] < 0.9:
            return Row(verdict="keep")
        return Row(verdict="retract", quote=item.said.quote, reason="The text does not support it.")
