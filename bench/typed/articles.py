"""Re-DocRED's articles: their text, their labels, and the two parts."""

import re
from pathlib import Path
from typing import Self

from pydantic import BaseModel, Field, model_validator

from bench.results import read_list
from kb.errors import Invalid
from kb.quotes import squeeze

TUNING_ARTICLES = 250
PARTS = {"tune": slice(TUNING_ARTICLES), "test": slice(TUNING_ARTICLES, None), "all": slice(None)}

_LOOSE = re.compile(r" (?=[,.;:!?%)\]]|['’](?:s|ll|re|ve|d|m)?(?: |$)|n['’]t\b)|(?<=[(\[$£]) |(?<=\w) (?=- \w)")
_LOOSE_HYPHEN = re.compile(r"(?<=\w-) (?=\w)")
_QUOTED = re.compile(r'" ([^"]*?) "')


class Mention(BaseModel):
    name: str
    sent_id: int
    type: str


class Label(BaseModel):
    property_id: str = Field(alias="r")
    subject: int = Field(alias="h", ge=0)
    target: int = Field(alias="t", ge=0)


class Article(BaseModel):
    title: str
    sents: list[list[str]] = Field(min_length=1)
    entities: list[list[Mention]] = Field(alias="vertexSet")
    labels: list[Label]

    @model_validator(mode="after")
    def _labels_name_entities(self) -> Self:
        if not all(self.entities) or any(max(each.subject, each.target) >= len(self.entities) for each in self.labels):
            raise ValueError("a label names an entity that is not there, or an entity has no mention")
        return self

    @property
    def text(self) -> str:
        return f"# {self.title}\n\n{as_prose(' '.join(word for sentence in self.sents for word in sentence))}"

    def in_one_sentence(self, label: Label) -> bool:
        subject, target = ({each.sent_id for each in self.entities[end]} for end in (label.subject, label.target))
        return bool(subject & target)


def as_prose(tokens: str) -> str:
    """The data set has a space around every punctuation mark, which no document has."""
    return _LOOSE_HYPHEN.sub("", _LOOSE.sub("", _QUOTED.sub(r'"\1"', squeeze(tokens))))


def choose_articles(path: Path, part: str | None, count: int) -> tuple[str, list[Article]]:
    """The first `count` of a part. By default that is the test part, or the whole of a file too short to have one."""
    articles = read_list(path, Article, "a Re-DocRED file")
    part = part or ("test" if len(articles) > TUNING_ARTICLES else "all")
    chosen = articles[PARTS[part]]
    if len(chosen) < count:
        raise Invalid(f"asks for {count} articles, but the part `{part}` has {len(chosen)}", "-n")
    return part, chosen[:count]
