"""Has a model say whether an article supports a fact, and tests that model on facts whose truth is known."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from random import Random

from pydantic import BaseModel

from bench.typed.articles import Article, Label, as_prose
from kb.llm.client import Model
from kb.ontology.schema import Property
from kb.reading.questions.wording import stated

PROBES = 2

# The judge's variables, and those of the product that they stand in for.
_VARIABLES = {
    "FACTLEDGER_JUDGE_MODEL": "FACTLEDGER_MODEL",
    "FACTLEDGER_JUDGE_BASE_URL": "OPENAI_BASE_URL",
    "FACTLEDGER_JUDGE_API_KEY": "OPENAI_API_KEY",
    "FACTLEDGER_JUDGE_MODEL_OPTIONS": "FACTLEDGER_MODEL_OPTIONS",
}
_INSTRUCTIONS = (
    "You grade statements that were extracted from an article. Answer true if the article states the statement or "
    "it follows from the article, at any time past or present. Answer false otherwise. Answer with one word."
)


class Probe(BaseModel):
    statement: str
    is_labelled: bool
    accepted: bool


@contextmanager
def judges_endpoint() -> Iterator[None]:
    """While it lasts, the configured model is the judge's. A judge at another address never gets the product's key."""
    before = {theirs: os.environ.get(theirs, "") for theirs in _VARIABLES.values()}
    given = {theirs: os.environ[ours] for ours, theirs in _VARIABLES.items() if os.environ.get(ours)}
    if "OPENAI_BASE_URL" in given:
        given = {"OPENAI_API_KEY": "", "FACTLEDGER_MODEL_OPTIONS": ""} | given
    os.environ.update(given if "FACTLEDGER_MODEL" in given else {})
    try:
        yield
    finally:
        os.environ.update(before)


@dataclass(frozen=True)
class Judge:
    """Its requests are charged to no base."""

    model: Model
    article: Article

    def accepts(self, statement: str) -> bool:
        messages = [
            {"role": "system", "content": _INSTRUCTIONS},
            {"role": "user", "content": f"Article:\n{self.article.text}\n\nStatement: {statement}."},
        ]
        return self.model.choose("judge", messages, ["true", "false"])["true"] > 0.5

    def probes(self, properties: Mapping[str, Property], chance: Random) -> list[Probe]:
        """Some labelled facts, and each again with a wrong target. `properties` are by id."""
        labels = [label for label in self.article.labels if label.property_id in properties]
        probes = []
        for label in chance.sample(labels, min(PROBES, len(labels))):
            wrong = corruptions(self.article, label)
            for each in (label, *chance.sample(wrong, min(1, len(wrong)))):
                subject, target = (as_prose(self.article.entities[end][0].name) for end in (each.subject, each.target))
                statement = stated(properties[each.property_id], subject, target)
                probes.append(Probe(statement=statement, is_labelled=each is label, accepted=self.accepts(statement)))
        return probes


def corruptions(article: Article, label: Label) -> list[Label]:
    """The label with each other target of the same type that the article names and the annotators did not link."""
    kind = article.entities[label.target][0].type
    others = (
        label.model_copy(update={"target": place})
        for place, mentions in enumerate(article.entities)
        if mentions[0].type == kind and place != label.subject
    )
    return [each for each in others if each not in article.labels]
