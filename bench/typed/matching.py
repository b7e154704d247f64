"""Which labelled facts a base's facts say."""

import re
from collections.abc import Collection, Mapping
from contextlib import suppress

from pydantic import BaseModel

from bench.api import BaseApi, target_of
from bench.typed.articles import Article, as_prose
from kb import timewords
from kb.models import Identity
from kb.names import fold


class Found(BaseModel):
    """A fact without its dates. `labels` are the places, among the article's labels, of those that it says."""

    subject: str
    property: str
    target: str
    derived: bool
    labels: list[int]


def found_in(api: BaseApi, article: Article, ids: Mapping[str, str]) -> list[Found]:
    """The facts under the properties to which `ids` gives an id. Several spells of one fact count once."""
    names: dict[int, list[str]] = {}
    for entity, name in Identity.objects.filter(base=api.id).current().values_list("entity", "name"):
        names.setdefault(entity, []).append(name)
    found: dict[tuple[object, ...], Found] = {}
    for fact in sorted(api.rows("facts"), key=lambda fact: fact["derived"]):
        if fact["property"] in ids:
            subject, target = fact["subject"], fact["object"]
            labels = labels_said(
                article, names[subject["id"]], ids[fact["property"]], names[target["id"]] if target else [fact["value"]]
            )
            found.setdefault(
                (subject["id"], fact["property"], target["id"] if target else fact["value"]),
                Found(
                    subject=subject["name"],
                    property=fact["property"],
                    target=target_of(fact),
                    derived=fact["derived"],
                    labels=labels,
                ),
            )
    return list(found.values())


def labels_said(article: Article, subject: Collection[str], property_id: str, target: Collection[str]) -> list[int]:
    """Each end is given by all its names, or by its value."""
    subjects, targets = entities_named(article, subject), entities_named(article, target)
    return [
        place
        for place, label in enumerate(article.labels)
        if label.property_id == property_id and label.subject in subjects and label.target in targets
    ]


def entities_named(article: Article, names: Collection[str]) -> set[int]:
    """A whole name must equal a whole mention, and a date must have the mention's precision."""
    wanted = {_words(name) for name in names} - {""}
    return {
        place
        for place, mentions in enumerate(article.entities)
        for mention in mentions
        if _words(mention.name) in wanted or (mention.type == "TIME" and _date(mention.name) in names)
    }


def _words(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"\s?['’]s$", "", fold(name)))).removeprefix("the ")


def _date(words: str) -> str | None:
    with suppress(timewords.Ambiguous):
        if found := timewords.resolve(as_prose(words), None):
            return found.text
    return None
