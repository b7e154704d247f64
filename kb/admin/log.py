"""The action log, and reverting from it."""

from collections.abc import Iterable

from django.db.models import QuerySet
from django.http import HttpResponse
from django.utils.translation import gettext_lazy as _

from kb.access import require_role
from kb.admin.decisions import decide
from kb.admin.paging import paged
from kb.admin.visits import FORM, BaseVisit, base_page
from kb.ledger.actions.reverts import role_to_revert
from kb.models import Action, Base, Role


def actions_of(base: Base) -> QuerySet[Action]:
    return base.actions.select_related("user").defer("arguments", "claims", "aliases").order_by("-id")


def revertible(visit: BaseVisit, actions: Iterable[Action]) -> set[int]:
    """The ids of those that this user may revert: `role_to_revert` for a whole page at once."""
    originals = {action.id: action for action in actions if action.active and visit.role >= Role.EDITOR}
    if visit.role >= Role.ADMIN:
        return set(originals)
    while reverted := {action.reverts_id for action in originals.values() if action.reverts_id}:
        earlier = Action.objects.only("kind", "reverts_id").in_bulk(reverted)
        originals = {key: earlier.get(action.reverts_id, action) for key, action in originals.items()}
    return {key for key, original in originals.items() if original.kind != "declare"}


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
