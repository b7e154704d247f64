"""The governor's work on a base: duplicate rounds, then doubtful and stale facts, then conflicts."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from governance.governor import batches, questions
from governance.governor.backlog import batches as backlog
from governance.governor.backlog import unseen
from governance.governor.items import Item
from governance.governor.precedents import precedents, to_show
from governance.governor.settling import Asking, settle
from governance.models import Topic
from kb.jobs import Job, Step
from kb.ledger.purges import was_purged_meanwhile
from kb.ledger.queries import moment
from kb.llm.client import Model
from kb.models import Base, ModelCall
from kb.models.spelled import spelled_once
from kb.ontology.store import ontology_of
from kb.switches import GOVERNOR


class Govern(Job):
    kind = "govern"
    title = _("The governor")
    after = ("alignment", "duplicates")

    def bases(self) -> QuerySet[Base]:
        return Base.objects.filter(governor=True)

    def has_work(self, base: Base) -> bool:
        return any(_first_unseen(base=base, topic=topic, tag=base.ontology_tag) for topic in Topic)

    def steps(self, base: Base, model: Model) -> Iterator[Step]:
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
    verdicts = batches.ask(model, batch, shown, ontology_of(base))
    for place, (index, verdict) in enumerate(verdicts.items()):
        settle(
            base, batch[index], verdict, Asking(model.name, shown, *_share(model.calls[before:], place, len(verdicts)))
        )


def _ask_alone(base: Base, item: Item, model: Model) -> None:
    before = len(model.calls)
    verdict, shown = questions.ask(model, base, item, to_show(precedents(base, item.topic), [item]))
    settle(base, item, verdict, Asking(model.name, shown, *_share(model.calls[before:], 0, 1)))


def _share(calls: Sequence[ModelCall], place: int, among: int) -> tuple[int | None, int | None]:
    """One item's part of the prompt and completion tokens. The parts add up to the whole."""

    def part(counts: list[int | None]) -> int | None:
        return None if None in counts else (sum(filter(None, counts)) + place) // among

    answered = [call for call in calls if call.answered]
    return part([call.prompt_tokens for call in answered]), part([call.completion_tokens for call in answered])


govern = Govern()
