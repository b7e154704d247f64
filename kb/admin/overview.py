"""A base at a glance: what waits for a person, what is under way, and what failed."""

from datetime import datetime
from functools import lru_cache
from typing import Any, NamedTuple

from django.contrib import messages
from django.db.models import F, QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from kb.admin.documents import documents_of
from kb.admin.log import actions_of, revertible
from kb.admin.parts import overview_panels
from kb.admin.upcoming import entries_of
from kb.admin.visits import WRITE, BaseVisit, base_page
from kb.agents import AgentJob
from kb.ask.upcoming import coming_up
from kb.jobs import all_jobs, job_named
from kb.ledger.queries import find_entities, find_facts
from kb.llm.usage import charged_today
from kb.models import Base, Reading, Role
from kb.ontology.store import ontology_of
from kb.reading import leases
from kb.review.registry import tabs, total

LATEST = 5
# Counting takes longer the more there are.
MOST_COUNTED = 100_000


class Size(NamedTuple):
    title: object
    route: str
    number: int
    is_more: bool


@base_page(Role.VIEWER)
def overview(visit: BaseVisit) -> HttpResponse:
    base, today = visit.base, timezone.localdate()
    actions, sizes = actions_of(base)[:LATEST], _sizes(base, base.head)
    return visit.render(
        "overview",
        _("Overview"),
        sizes=sizes if any(size.number for size in sizes) else None,
        **_work(visit),
        tokens=charged_today(base),
        panels=overview_panels(visit),
        upcoming=entries_of(base, list(coming_up(base, today, most=LATEST)), today),
        actions=actions,
        revertible=revertible(visit, actions),
        has_properties=bool(ontology_of(base).properties),
    )


@base_page(Role.VIEWER)
def work(visit: BaseVisit) -> HttpResponse:
    """Polled by the overview, which is drawn afresh once the work is done."""
    found = _work(visit)
    return visit.fragment("work", **found) if found["busy"] else HttpResponse(headers={"HX-Refresh": "true"})


@base_page(Role.EDITOR, WRITE)
def retry_job(visit: BaseVisit, job: str) -> HttpResponse:
    job_named(job).retry(visit.base)
    messages.success(visit.request, _("It will be tried again."))
    return redirect(visit.url("base"))


@lru_cache(maxsize=256)
def _sizes(base: Base, head: datetime) -> list[Size]:
    def size(title: object, route: str, rows: QuerySet[Any]) -> Size:
        number = rows.values("base_id")[: MOST_COUNTED + 1].count()
        return Size(title, route, min(number, MOST_COUNTED), number > MOST_COUNTED)

    return [
        size(_("Documents"), "admin:documents", base.documents.filter(current__counts=True)),
        size(_("Entities"), "admin:entities", find_entities(base, head)),
        size(_("Facts"), "admin:facts", find_facts(base, head)),
    ]


def _work(visit: BaseVisit) -> dict[str, Any]:
    base = visit.base
    unread = leases.wanted().filter(base=base)
    failed = base.readings.filter(
        state=Reading.State.FAILED, version__counts=True, version__document__current=F("version")
    )
    # Most often each has seen the latest write, and one query says so for all.
    done = set(base.jobs.filter(checked=base.head, error="").values_list("kind", flat=True))
    done -= {job.kind for job in all_jobs() if isinstance(job, AgentJob) and job.why_given_up(base)}
    jobs = [(job, job.describe(base)) for job in all_jobs() if job.kind not in done]
    counts = {"unread": unread.count(), "failed": failed.count()}
    documents = documents_of(base)
    # "reading" sorts after "queued".
    next_up = documents.filter(current__reading__in=unread).order_by("-current__reading__state", "id")
    return counts | {
        "tabs": tabs(base, visit.waiting),
        "waiting": total(visit.waiting),
        "reading": next_up[:LATEST] if counts["unread"] else [],
        "failures": documents.filter(current__reading__in=failed)[:LATEST] if counts["failed"] else [],
        "jobs": [(job, view) for job, view in jobs if view["status"] != "idle"],
        "busy": counts["unread"] or any(view["status"] == "working" for _job, view in jobs),
    }
