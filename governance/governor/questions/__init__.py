"""Asks the local model short closed questions. Code reads what code can, and calibration gives the confidence."""

from collections.abc import Sequence
from dataclasses import replace

from governance.governor.checks import SURE_WITH_PRECEDENT
from governance.governor.items import Item, Verdict
from governance.governor.precedents import Precedent
from governance.governor.questions import conflicts, duplicates, facts, prompts
from governance.governor.questions.calibration import calibrated
from governance.governor.questions.judge import Judge
from governance.models import Topic
from kb.llm.client import Model
from kb.models import Base

_WAYS = {Topic.DUPLICATES: duplicates.verdict, Topic.FACTS: facts.verdict, Topic.CONFLICTS: conflicts.verdict}
_OBJECTS_FROM = 0.8


def ask(model: Model, base: Base, item: Item, precedents: Sequence[Precedent]) -> tuple[Verdict, Sequence[Precedent]]:
    """The verdict, and the precedents that the model was shown.

    They get a question of their own, which can only stop an action: inside the others they would move
    probabilities that were calibrated without them.
    """
    judge = Judge(model, base)
    verdict = calibrated(model.name, _WAYS[item.topic](judge, item))
    if not precedents or verdict.caveat or verdict.confidence < SURE_WITH_PRECEDENT:
        return verdict, ()
    quotes = [side[0]["quote"] for side in item.evidence if side]
    question = prompts.about_precedents([str(each) for each in precedents], f"{verdict.kind}: {item.summary}", quotes)
    if judge.yes(question) >= _OBJECTS_FROM:
        verdict = replace(verdict, caveat="The model finds that a reason which a person gave speaks against it.")
    return verdict, precedents
