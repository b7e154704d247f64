"""Questions in words. Code finds the names and dates, the model fills in a query, and code runs and words it."""

from typing import Annotated, NamedTuple
from uuid import UUID, uuid4

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.utils import timezone, translation
from django.utils.translation import gettext as _
from pydantic import AfterValidator, Field, StringConstraints

from kb import pending
from kb.ask.answers import store_answer
from kb.ask.chat import cues
from kb.ask.chat.answering import answer
from kb.ask.chat.dates import UnclearDate
from kb.ask.chat.form import Form
from kb.ask.chat.query import Query
from kb.ask.chat.question import take_apart
from kb.ask.chat.understanding import Understanding
from kb.ask.tools.results import Result
from kb.errors import Invalid, NotFound
from kb.inputs import Input, parse, storable
from kb.ledger.queries import moment
from kb.ledger.write import Actor
from kb.llm.client import Model
from kb.models import Answer, Base
from kb.ontology.starter_words import claim_words
from kb.ontology.store import ontology_of
from kb.quotes import squeeze

MAX_QUESTION = 500


class Asked(Input):
    question: Annotated[
        str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_QUESTION), AfterValidator(storable)
    ]
    conversation: UUID | None = Field(None, description="That of an earlier answer, to follow it up.")


class Reply(NamedTuple):
    answer: Answer
    result: Result


def answers_in(base: Base, user: User | None, conversation: UUID) -> QuerySet[Answer]:
    """A conversation is its user's alone, even to an admin."""
    answers = base.answers.filter(user=user, conversation=conversation).order_by("-id")
    if not answers.exists():
        raise NotFound("You have no such conversation in this base.")
    return answers


def chat(base: Base, actor: Actor, asked: Asked, model: Model | None = None) -> Reply:
    """When the model fails, its error is raised and nothing is stored."""
    text = squeeze(asked.question)
    previous = None
    if asked.conversation:
        latest = answers_in(base, actor.user, asked.conversation).exclude(query={}).first()
        previous = Query.model_validate(latest.query) if latest else None
    query = None
    with translation.override("zh-hans" if cues.IN_CHINESE.search(text) else translation.get_language()):
        if opening := cues.REMEMBER.match(text):
            result = _remember(base, actor, text[opening.end() :])
        else:
            result, query = _ask(base, model or Model(base), text, previous)
    stored = store_answer(
        base,
        actor.user,
        text,
        result,
        text="\n".join(result.lines),
        conversation=asked.conversation or uuid4(),
        query=query.model_dump(mode="json") if query and query.ask != "chat" else {},
    )
    return Reply(stored, result)


def _ask(base: Base, model: Model, text: str, previous: Query | None) -> tuple[Result, Query | None]:
    head, now = moment(base), timezone.now()
    try:
        question = take_apart(base, ontology_of(base), text, now)
    except UnclearDate as unclear:
        return Result(head, [str(unclear)]), None
    query = Understanding(base, Form(model), question, previous, now).read()
    return answer(base, question, query), query


def _remember(base: Base, actor: Actor, text: str) -> Result:
    if actor.user is None:
        raise Invalid("Remembering needs a user to answer for it. Use the Chat page or the API.")
    if not text:
        raise Invalid("say what to remember", "question")
    kept = pending.remember(base, actor, parse(pending.Memory, {"text": text}), "chat")
    opening = _("This is not a fact yet. It waits on the Review page until a person accepts it:")
    return Result(moment(base), [opening, *(claim_words(one.sentence) for one in kept)])
