"""Stored answers as the Chat page shows them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from django.contrib.auth.models import User
from django.urls import reverse

from kb.admin.fact_rows import Quote
from kb.ask.chat.draft import cited_lines
from kb.ask.chat.on_passages import OPENING_QUOTE
from kb.ledger.queries import spell_instant
from kb.models import Answer, Base, Evidence, Version

_QUOTES_SHOWN = 3
_CONVERSATIONS_SHOWN = 15
_LATEST_ANSWERS = 300


class Line(NamedTuple):
    words: str
    # Of the fact that it cites, or the passage that it quotes.
    link: str = ""
    # None unless it cites a fact.
    quotes: list[Quote] | None = None


class Turn(NamedTuple):
    question: str
    lines: list[Line]
    # Its last line gives the dates used.
    is_dated: bool


def conversations_of(base: Base, user: User) -> list[Answer]:
    """The first question of each, the latest conversation first."""
    latest = (
        base.answers.filter(user=user)
        .exclude(conversation=None)
        .order_by("-id")
        .only("conversation", "question", "base")
    )
    return list({answer.conversation: answer for answer in latest[:_LATEST_ANSWERS]}.values())[:_CONVERSATIONS_SHOWN]


def turns_of(answers: Sequence[Answer]) -> list[Turn]:
    evidence = Evidence.objects.filter(
        fact_id__in={fact for answer in answers for fact in answer.facts},
        statement_id__in={statement for answer in answers for statement in answer.statements},
    )
    rows = list(evidence.values_list("fact_id", "statement_id", "statement__quote", "statement__version_id").distinct())
    quoted = {row[-1] for row in rows} | {version for answer in answers for version, *_ in answer.passages}
    versions = Version.objects.only("document_id", "name", "date", "ready").in_bulk(quoted - {None})
    quotes: dict[int, list[Quote]] = defaultdict(list)
    for fact, statement, words, version in sorted(rows, key=lambda row: row[1]):
        quotes[fact].append(Quote(statement, words, versions.get(version)))
    return [Turn(answer.question, list(_lines(answer, quotes, versions)), bool(answer.query)) for answer in answers]


def _lines(answer: Answer, quotes: dict[int, list[Quote]], versions: dict[int, Version]) -> Iterator[Line]:
    passages = iter(answer.passages)
    for words, fact in cited_lines(answer.text, answer.facts):
        if fact:
            link = reverse("admin:fact", args=[answer.base_id, fact], query={"as_of": spell_instant(answer.as_of)})
            yield Line(words, link, [one for one in quotes[fact] if one.statement in answer.statements][:_QUOTES_SHOWN])
        elif words.startswith(OPENING_QUOTE) and (passage := next(passages, None)) and passage[0] in versions:
            place = dict(zip(("version", "start", "end"), passage, strict=True))
            ids = [answer.base_id, versions[passage[0]].document_id]
            yield Line(words, reverse("admin:document", args=ids, query=place, fragment="quote"))
        else:
            yield Line(words)
