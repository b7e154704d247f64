"""The sidebar, in the shape that Unfold's template reads. It prints an item's title unescaped: no user's text there."""

from typing import Any

from django.http import HttpRequest
from django.urls import reverse
from django.utils.text import Truncator
from django.utils.translation import gettext as _

from kb.ledger.queries import open_conflicts
from kb.models import Base, Role


def account_group(request: HttpRequest) -> dict[str, Any]:
    index = reverse("admin:index")
    items = [
        _item(request, _("All bases"), "apps", index, exact=True),
        _item(request, _("API tokens"), "key", reverse("admin:tokens")),
    ]
    if request.user.is_superuser:
        items.append(_item(request, _("Users"), "manage_accounts", reverse("admin:auth_user_changelist")))
    return {"items": items}


def base_group(request: HttpRequest, base: Base, role: Role) -> dict[str, Any]:
    def item(title: str, icon: str, route: str, **more: Any) -> dict[str, Any]:
        return _item(request, title, icon, reverse(f"admin:{route}", args=[base.id]), exact=route == "base") | more

    conflicts = open_conflicts(base, base.head).count()
    items = [
        item(_("Overview"), "home", "base"),
        item(_("Documents"), "description", "documents"),
        item(_("Entities"), "category", "entities"),
        item(_("Facts"), "fact_check", "facts"),
        item(_("Conflicts"), "call_split", "conflicts", badge=conflicts, badge_variant="warning"),
        item(_("Violations"), "rule", "violations"),
        item(_("Action log"), "history", "log"),
        item(_("Ontology"), "schema", "ontology"),
        item(_("Phrases"), "format_quote", "signatures"),
        item(_("Rules"), "alt_route", "rules"),
        item(_("Suggestions"), "lightbulb", "suggestions"),
    ]
    if role >= Role.ADMIN:
        items += [item(_("Members"), "group", "members"), item(_("Settings"), "settings", "settings")]
    return {"title": Truncator(base.name).chars(60), "items": items}


def _item(request: HttpRequest, title: str, icon: str, link: str, exact: bool = False) -> dict[str, Any]:
    active = request.path == link if exact else request.path.startswith(link)
    return {"title": title, "icon": icon, "link": link, "active": active, "has_permission": True}
