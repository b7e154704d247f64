"""The sidebar, in the shape that Unfold's template reads. It prints an item's title unescaped: no user's text there."""

from typing import Any, NamedTuple

from django.http import HttpRequest
from django.urls import reverse
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _

from kb.models import Base, Role


class Section(NamedTuple):
    """An item of the sidebar. With several pages, by route and title, it shows them as tabs."""

    icon: str
    pages: dict[str, object]
    least: Role = Role.VIEWER


class Tab(NamedTuple):
    title: object
    link: str
    active: bool


_EXPLORE = (
    Section("description", {"documents": _("Documents")}),
    Section("category", {"entities": _("Entities")}),
    Section("fact_check", {"facts": _("Facts")}),
    Section("history", {"changes": _("What changed"), "log": _("Action log")}),
    Section("event_upcoming", {"coming_up": _("Coming up")}),
)
_SET_UP = (
    Section(
        "schema",
        {"ontology": _("Ontology"), "signatures": _("Phrases"), "rules": _("Rules")},
    ),
    Section("settings", {"settings": _("Settings"), "members": _("Members")}, Role.ADMIN),
)


def account_group(request: HttpRequest) -> dict[str, Any]:
    index = reverse("admin:index")
    return {"items": [_item(_("All bases"), "apps", index, request.path == index)]}


def base_groups(request: HttpRequest, base: Base, role: Role, waiting: int) -> list[dict[str, Any]]:
    def items(*sections: Section) -> list[dict[str, Any]]:
        found = ((section, _tabs(request, base, section)) for section in sections if role >= section.least)
        return [_item(tabs[0].title, one.icon, tabs[0].link, any(tab.active for tab in tabs)) for one, tabs in found]

    home = reverse("admin:base", args=[base.id])
    (review,) = items(Section("checklist", {"review": _("Review")}))
    review |= {"badge": waiting and f"{waiting:,}", "badge_variant": "warning"}
    overview = _item(_("Overview"), "home", home, request.path == home)
    return [
        {"title": Truncator(base.name).chars(60), "items": [overview, review]},
        {"title": _("Explore"), "items": items(*_EXPLORE)},
        {"title": _("Set up"), "items": items(*_SET_UP)},
        account_group(request) | {"separator": True},
    ]


def section_tabs(request: HttpRequest, base: Base) -> list[Tab]:
    """For a page that shares its place in the sidebar with others."""
    route = request.resolver_match.url_name if request.resolver_match else None
    shared = (section for section in (*_EXPLORE, *_SET_UP) if route in section.pages and len(section.pages) > 1)
    return [tab for section in shared for tab in _tabs(request, base, section)]


def _tabs(request: HttpRequest, base: Base, section: Section) -> list[Tab]:
    links = {reverse(f"admin:{route}", args=[base.id]): title for route, title in section.pages.items()}
    return [Tab(title, link, request.path.startswith(link)) for link, title in links.items()]


def _item(title: object, icon: str, link: str, active: bool) -> dict[str, Any]:
    return {"title": title, "icon": icon, "link": link, "active": active, "has_permission": True}
