"""An agent on a base's overview: its switch, its fuse, what it spends, and how often people agree with it."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from django.contrib import messages
from django.db.models import Count, QuerySet, Sum
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.utils import timezone
from django.utils.translation import gettext as _

from governance.answers import agreement
from governance.governor.batches import PURPOSE
from governance.models import Decision
from kb.admin.parts import Part
from kb.admin.visits import WRITE, BaseVisit, base_page
from kb.errors import Invalid, NotFound
from kb.models import Role
from kb.review.cards import Words
from kb.switches import AGENTS, GOVERNOR, save_settings, tripped

_SPEND_OVER = timedelta(days=7)


def agent_panel(
    visit: BaseVisit,
    agent: str,
    title: Words,
    rows: QuerySet[Any],
    purposes: Sequence[str],
    tab: str,
    more_figures: Sequence[tuple[Words, object]] = (),
    about: Words = "",
    links: Sequence[tuple[Words, str]] = (),
) -> Part:
    """`rows` are the base's rows of that agent's queue, and `purposes` those of its model calls."""
    calls = visit.base.model_calls.filter(purpose__in=purposes, at__gte=timezone.now() - _SPEND_OVER)
    context = {
        "agent": agent,
        "agent_title": title,
        "about": about,
        "is_on": getattr(visit.base, agent),
        "tripped_at": tripped(visit.base).get(agent),
        "spend": calls.aggregate(requests=Count("id"), tokens=Sum("charged_tokens", default=0)),
        "agreement": agreement(rows),
        "more_figures": more_figures,
        "links": [(_("Review its work"), visit.url("review", tab=tab)), *links],
    }
    return Part("pages/parts/agent_panel.html", context)


def governor_panel(visit: BaseVisit) -> Part:
    about = _("It settles duplicates, doubtful facts and conflicts. Whatever it does can be reverted.")
    rows = Decision.objects.filter(base=visit.base)
    return agent_panel(visit, GOVERNOR, _("The governor"), rows, [PURPOSE], "agent", about=about)


@base_page(Role.ADMIN, WRITE)
def switch(visit: BaseVisit, agent: str) -> HttpResponse:
    if agent not in AGENTS:
        raise NotFound(_("There is no such agent."))
    position = visit.request.POST.get("switch")
    if position not in ("on", "off"):
        raise Invalid(_("must be on or off"), "switch")
    save_settings(visit.base, **{agent: position == "on"})
    messages.success(visit.request, _("It is switched on.") if position == "on" else _("It is switched off."))
    return redirect(visit.url("base"))


PAGES = [path("agents/<slug:agent>/switch/", switch, name="switch_agent")]
