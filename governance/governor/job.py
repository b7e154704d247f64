"""The governor's work on a base: duplicate rounds, then doubtful and stale facts, then conflicts."""

from collections.abc import Iterator, Sequence
from copy import copy
from functools import partial
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from governance.governor import batches, failures, questions
from governance.governor.backlog import batches as backlog
from governance.governor.backlog import unseen
from governance.governor.items import Item
from governance.governor.precedents import precedents, to_show
from governance.governor.settling import Asking, settle
from governance.models import Topic
from kb.agents import AgentJob
from kb.jobs import Step
from kb.ledger.purges import was_purged_meanwhile
from kb.ledger.queries import moment
from kb.llm.client import Model
from kb.llm.errors import BadReply, TooLong
from kb.models import Base, ModelCall
from kb.models.spelled import spelled_once
from kb.ontology.store import ontology_of
from kb.switches import GOVERNOR


class Govern(AgentJob):
    kind = "govern"
    agent = GOVERNOR
    title = _("The governor")
    after = ("alignment", "duplicates")

    def why_given_up(self, base: Base) -> str | None:
        return next(iter(failures.given_up(base).values_list("reason", flat=True)[:1]), None)

    def take_up_again(self, base: Base) -> bool:
        return failures.take_up_again(base)

    def has_work(self, base: Base) -> bool:
        return any(_first_unseen(base=base, topic=topic, tag=base.ontology_tag) for topic in Topic)

    def steps(self, base: Base, model: Model) -> Iterator[Step]:
        # The runner records the head of its own as checked, and a write during the round must stay beyond that.
        base = copy(base)
        for topic in Topic:
            has_another_round = True
            while has_another_round:
                before = moment(base)
                for batch in backlog(base, topic):
                    if was_purged_meanwhile(base):
                        return
                    if model.is_local:
                        yield from (partial(_ask_alone, base, item) for item in batch)
                    else:
                        yield partial(_ask_together, base, batch)
                # A merge gives other pairs a new side, and those go before any fact.
                merges = base.actions.filter(at__gt=before, kind="merge", agent=GOVERNOR)
                has_another_round = topic == Topic.DUPLICATES and merges.exists()


@spelled_once
def _first_unseen(*, base: Base, topic: str, tag: UUID) -> QuerySet[Any, int]:
    """The query names the base's properties, so each ontology has its own."""
    return unseen(base, topic).order_by().values_list("id", flat=True)[:1]


def _ask_together(base: Base, batch: Sequence[Item], model: Model) -> None:
    shown, before = to_show(precedents(base, batch[0].topic), batch), len(model.calls)
    try:
        verdicts = batches.ask(model, batch, shown, ontology_of(base))
    except (BadReply, TooLong) as error:
        _fail(base, batch, model, before, error)
        return
    for place, (index, verdict) in enumerate(verdicts.items()):
        settle(
            base, batch[index], verdict, Asking(model.name, shown, *_share(model.calls[before:], place, len(verdicts)))
        )


def _ask_alone(base: Base, item: Item, model: Model) -> None:
    before = len(model.calls)
    try:
        verdict, shown = questions.ask(model, base, item, to_show(precedents(base, item.topic), [item]))
    except (BadReply, TooLong) as error:
        _fail(base, [item], model, before, error)
        return
    settle(base, item, verdict, Asking(model.name, shown, *_share(model.calls[before:], 0, 1)))


def _fail(base: Base, batch: Sequence[Item], model: Model, before: int, error: Exception) -> None:
    """Raises BadReply, so that the job goes on to the next batch and comes back, until each item has had its tries."""
    askings = (Asking(model.name, (), *_share(model.calls[before:], place, len(batch))) for place in range(len(batch)))
    has_tries = [failures.record(base, item, str(error), asking) for item, asking in zip(batch, askings, strict=True)]
    if any(has_tries):
        raise BadReply(str(error))


def _share(calls: Sequence[ModelCall], place: int, among: int) -> tuple[int | None, int | None]:
    """One item's part of the prompt and completion tokens. The parts add up to the whole."""

    def part(counts: list[int | None]) -> int | None:
        return None if None in counts else (sum(filter(None, counts)) + place) // among

    answered = [call for call in calls if call.answered]
    return part([call.prompt_tokens for call in answered]), part([call.completion_tokens for call in answered])


govern = Govern()
