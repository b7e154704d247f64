"""The job that rereads documents against their facts, once they are read and their phrases bound."""

from collections.abc import Iterator
from functools import partial

from django.utils.translation import gettext_lazy as _

from errata import due
from errata.run import review
from kb.agents import AgentJob
from kb.jobs import Step
from kb.ledger.bulk import batches
from kb.llm.client import Model
from kb.models import Base
from kb.reading.flights import most_in_flight
from kb.switches import ERRATA

_DOCUMENTS_A_ROUND = 200


class Errata(AgentJob):
    kind = "errata"
    agent = ERRATA
    title = _("Rereading documents against their facts")
    after = ("alignment",)

    def has_work(self, base: Base) -> bool:
        return due.due_accounts(base).exists() or due.is_behind(base)

    def steps(self, base: Base, model: Model) -> Iterator[Step]:
        """A round gives each document one run, so a long one does not keep the others waiting."""
        due.catch_up(base)
        accounts = due.due_accounts(base).order_by("id").values_list("id", flat=True)
        last = 0
        while found := list(accounts.filter(id__gt=last)[:_DOCUMENTS_A_ROUND]):
            # A budget is checked before each step, so under one the documents go one by one.
            at_once = most_in_flight() if base.daily_token_budget is None else 1
            yield from (partial(_step, some) for some in batches(found, at_once))
            last = found[-1]

    def why_given_up(self, base: Base) -> str | None:
        return due.given_up(base).values_list("error", flat=True).first()

    def take_up_again(self, base: Base) -> bool:
        return bool(due.given_up(base).update(failures=0))


def _step(account_ids: list[int], model: Model) -> None:
    review(account_ids, model.report)


errata = Errata()
