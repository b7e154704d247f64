"""The job that rereads documents against their facts, once they are read and their phrases bound."""

from collections.abc import Iterator
from functools import partial

from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from errata import due
from errata.run import review
from kb.jobs import Job, JobView, Step
from kb.llm.client import Model
from kb.models import Base

_DOCUMENTS_A_ROUND = 200


class Errata(Job):
    kind = "errata"
    title = _("Rereading documents against their facts")
    after = ("alignment",)

    def bases(self) -> QuerySet[Base]:
        return Base.objects.filter(errata=True)

    def has_work(self, base: Base) -> bool:
        return due.due_accounts(base).exists() or due.is_behind(base)

    def steps(self, base: Base, model: Model) -> Iterator[Step]:
        """A round gives each document one run, so a long one does not keep the others waiting."""
        due.catch_up(base)
        accounts = due.due_accounts(base).order_by("id").values_list("id", flat=True)
        last = 0
        while found := list(accounts.filter(id__gt=last)[:_DOCUMENTS_A_ROUND]):
            yield from (partial(_step, account) for account in found)
            last = found[-1]

    def describe(self, base: Base) -> JobView:
        """A document that it gave up on shows as a failure, but does not make the job rest."""
        view = super().describe(base)
        failed = due.given_up(base).first() if base.errata and view["status"] == "idle" else None
        return {"status": "failed", "note": "", "error": failed.error} if failed else view

    def retry(self, base: Base) -> None:
        if due.given_up(base).update(failures=0):
            self.wake(base)
        else:
            super().retry(base)


def _step(account_id: int, model: Model) -> None:
    review(account_id, model.report)


errata = Errata()
