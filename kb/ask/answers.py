"""The record of what people and agents were told. The gate holds changes to whatever it names."""

from collections.abc import Iterable
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from kb.ask.tools.results import Result
from kb.ledger.purges import refuse_if_purged
from kb.models import Answer, Base


@transaction.atomic
def store_answer(base: Base, user: User | None, question: str, result: Result, **fields: Any) -> Answer:
    """`fields` may give another `text` than the result's own, and chat's `conversation` and `query`."""
    refuse_if_purged(base)
    ends = {end["id"] for fact in result.facts for end in (fact["subject"], fact["object"]) if end}
    evidence = [quote for fact in result.facts for quote in fact["evidence"]]
    documents = {quote["document"]["id"] for quote in evidence if quote["document"]}
    documents |= {passage.document["id"] for passage in result.passages}
    documents |= {event.document for event in result.events if event.document}
    return Answer.objects.create(
        base=base,
        user=user,
        question=question,
        as_of=result.as_of,
        entities=sorted(ends | {entity.id for entity in result.entities}),
        facts=list(dict.fromkeys(fact["id"] for fact in result.facts)),
        statements=sorted({quote["statement"] for quote in evidence}),
        documents=sorted(documents),
        passages=[[passage.version, passage.start, passage.end] for passage in result.passages],
        **{"text": result.text} | fields,
    )


def named_in_answers(base: Base, alias_ids: Iterable[int]) -> bool:
    """Give all of an entity's aliases: an answer keeps the id that the entity had then."""
    return Answer.objects.filter(base=base, entities__overlap=list(alias_ids)).exists()
