"""The action log, and reverting from it."""

from collections.abc import Iterable

from django.db.models import QuerySet
from django.http import HttpResponse
from django.utils.translation import gettext_lazy as _

from kb.access import require_role
from kb.admin.decisions import decide
from kb.admin.paging import paged
from kb.admin.visits import FORM, BaseVisit, base_page
from kb.ledger.actions.reverts import role_to_revert, roles_to_revert
from kb.models import Action, Base, Role


def actions_of(base: Base) -> QuerySet[Action]:
    return base.actions.select_related("user").defer("arguments", "claims", "aliases").order_by("-id")


def revertible(visit: BaseVisit, actions: Iterable[Action]) -> set[int]:
    """The ids of those that this user may revert."""
    needed = roles_to_revert(action for action in actions if action.active)
    return {action_id for action_id, role in needed.items() if visit.role >= role}


@base_page(Role.VIEWER)
def log(visit: BaseVisit) -> HttpResponse:
    listed = paged(visit.request, actions_of(visit.base))
    return visit.render("log", _("Action log"), page=listed, revertible=revertible(visit, listed.rows))


@base_page(Role.EDITOR, FORM)
def revert(visit: BaseVisit, action_id: int) -> HttpResponse:
    require_role(visit.user, visit.base, role_to_revert(visit.base, action_id))
    back = visit.url("log")
    return decide(
        visit,
        {"kind": "revert", "action": action_id},
        _("Revert"),
        back=back,
        crumbs=[(_("Action log"), back)],
        lead=_("From now on the base answers as if this had never been done. Everything done since is kept."),
        action=actions_of(visit.base).get(id=action_id),
    )
