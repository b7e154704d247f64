"""The account's page, and the agent's parts of the overview and of a document's page."""

from typing import Any

from django.http import HttpResponse
from django.urls import path
from django.utils.translation import gettext as _

from errata import causes
from errata.account import PURPOSES, accounts_of, totals
from errata.due import due_accounts
from errata.models import Kind, Verdict
from errata.models.verdicts import STATUSES
from errata.verdicts import find_verdicts
from governance.panel import agent_panel
from kb.admin.paging import Page, number_in, paged
from kb.admin.parts import Part
from kb.admin.visits import BaseVisit, base_page
from kb.agents import MOST_FAILURES
from kb.errors import Invalid
from kb.models import Document, Role
from kb.switches import ERRATA

_SHOWN_ON_A_DOCUMENT = 10
_TONES = {"applied": "good", "accepted": "good", "held": "warn", "reverted": "bad"}


@base_page(Role.VIEWER)
def account(visit: BaseVisit) -> HttpResponse:
    accounts = accounts_of(visit.base).select_related("document__current").defer("document__current__text")
    summed = totals(visit.base)
    counts = [
        (status, title, sum(by_status.get(status, 0) for by_status in summed["verdicts"].values()))
        for status, title in STATUSES.items()
    ]
    listed = paged(visit.request, accounts.order_by("-id"))
    return visit.render(
        "errata_account", _("Errata"), totals=summed, counts=counts, page=listed, most_failures=MOST_FAILURES
    )


@base_page(Role.VIEWER)
def verdicts(visit: BaseVisit) -> HttpResponse:
    status, document = visit.request.GET.get("status", ""), number_in(visit.request, "document")
    if status and status not in STATUSES:
        raise Invalid(_("must be one of %(names)s") % {"names": ", ".join(STATUSES)}, "status")
    listed: Page[Verdict] = paged(visit.request, find_verdicts(visit.base, status, document).order_by("-id"))
    narrowed = {"document": document} if document else {}
    tabs = [
        {"title": title, "link": visit.url("errata_verdicts", status=key, **narrowed), "active": key == status}
        for key, title in {"": _("All changes"), **STATUSES}.items()
    ]
    return visit.render(
        "errata_verdicts",
        _("Verdicts"),
        crumbs=[(_("Errata"), visit.url("errata"))],
        section_tabs=tabs,
        page=listed,
        verdicts=_rows(listed.rows),
    )


def overview_panel(visit: BaseVisit) -> Part:
    return agent_panel(
        visit,
        ERRATA,
        _("The errata agent"),
        Verdict.objects.filter(base=visit.base).exclude(kind=Kind.KEEP),
        PURPOSES,
        "errata",
        more_figures=[(_("Documents due"), due_accounts(visit.base).count())],
        about=_("It rereads each document against its facts, and retracts, revises or adds some."),
        links=[(_("Its account"), visit.url("errata"))],
    )


def document_part(visit: BaseVisit, document: Document) -> Part | None:
    found = accounts_of(visit.base).filter(document=document).first()
    if not found:
        return None
    changes = find_verdicts(visit.base, document=document.id).order_by("-id")[:_SHOWN_ON_A_DOCUMENT]
    context = {"account": found, "verdicts": _rows(list(changes)), "most_failures": MOST_FAILURES}
    return Part("pages/parts/errata_document.html", context)


def _rows(found: list[Verdict]) -> list[dict[str, Any]]:
    return [
        {
            "verdict": verdict,
            "status": STATUSES[status := vars(verdict)["status"]],
            "tone": _TONES.get(status, ""),
            "explanation": causes.explain(verdict.causes),
            "flags": [causes.FLAGS[flag] for flag in verdict.flags],
            "is_revertible": status in ("applied", "accepted"),
        }
        for verdict in found
    ]


PAGES = [path("errata/", account, name="errata"), path("errata/verdicts/", verdicts, name="errata_verdicts")]
