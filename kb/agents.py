"""What the jobs of the governor and the errata agent share."""

from abc import abstractmethod
from typing import ClassVar

from django.db.models import QuerySet

from kb.jobs import Job, JobView
from kb.models import Base

# After this many unusable replies about one item or document, it waits for a person's Retry, or for a change.
MOST_FAILURES = 3


class AgentJob(Job):
    """What it has given up on shows as a failure, but does not make it rest: the other work goes on."""

    # Its switch, which is a field of Base.
    agent: ClassVar[str]

    def bases(self) -> QuerySet[Base]:
        return Base.objects.filter(**{self.agent: True})

    @abstractmethod
    def why_given_up(self, base: Base) -> str | None:
        """The cause, for one of the things that it has given up on."""

    @abstractmethod
    def take_up_again(self, base: Base) -> bool:
        """False when it had given up on nothing."""

    def describe(self, base: Base) -> JobView:
        view = super().describe(base)
        cause = self.why_given_up(base) if getattr(base, self.agent) and view["status"] == "idle" else None
        return {"status": "failed", "note": "", "error": cause} if cause else view

    def retry(self, base: Base) -> None:
        if self.take_up_again(base):
            self.wake(base)
        else:
            super().retry(base)
