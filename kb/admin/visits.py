"""What every page goes through: sign-in, the base's access check, and the showing of refusals."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, wraps
from typing import Any, cast

from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods

from kb.access import base_for, role_of
from kb.admin.navigation import base_groups, section_tabs
from kb.admin.remarks import remark
from kb.admin.site import site
from kb.errors import Refused
from kb.ledger.write import Actor
from kb.models import Base, Role
from kb.review.registry import counts, total
from kb.switches import tripped

View = Callable[..., HttpResponseBase]
Crumb = tuple[object, str]

READ = ("GET", "HEAD")
WRITE = ("POST",)
FORM = READ + WRITE


@dataclass(frozen=True)
class Visit:
    """A request from a signed-in user."""

    request: HttpRequest

    @property
    def user(self) -> User:
        return cast(User, self.request.user)

    def render(self, template: str, title: object, *, crumbs: Sequence[Crumb] = (), **context: Any) -> HttpResponse:
        """A page with a refused `form` takes that refusal's status."""
        status = context.pop("status", None) or getattr(context.get("form"), "status", 200)
        page = site.each_context(self.request) | self._scope() | self._frame(crumbs) | {"title": title} | context
        return render(self.request, f"pages/{template}.html", page, status=status)

    def fragment(self, part: str, **context: Any) -> HttpResponse:
        """A part of a page, for a script to put in its place."""
        return render(self.request, f"pages/parts/{part}.html", self._scope() | context)

    def refuse(self, refusal: Refused) -> HttpResponse:
        titles = {403: _("Not allowed"), 404: _("Not found"), 409: _("This has changed")}
        title = titles.get(refusal.status, _("That did not work"))
        return self.render("refused", title, status=refusal.status, message=remark(refusal))

    def _scope(self) -> dict[str, Any]:
        return {}

    def _frame(self, crumbs: Sequence[Crumb]) -> dict[str, Any]:
        return {"crumbs": crumbs}


@dataclass(frozen=True)
class BaseVisit(Visit):
    """A request from somebody who may see this base."""

    base: Base
    role: Role

    @property
    def actor(self) -> Actor:
        return Actor(user=self.user)

    @cached_property
    def waiting(self) -> dict[str, int]:
        """How many items wait for a person, by queue."""
        return counts(self.base)

    def url(self, route: str, *args: object, **query: Any) -> str:
        return reverse(f"admin:{route}", args=[self.base.id, *args], query=query)

    def _scope(self) -> dict[str, Any]:
        return {"base": self.base, "can_edit": self.role >= Role.EDITOR, "can_administer": self.role >= Role.ADMIN}

    def _frame(self, crumbs: Sequence[Crumb]) -> dict[str, Any]:
        return {
            "crumbs": [(self.base.name, self.url("base")), *crumbs],
            "sidebar_navigation": base_groups(self.request, self.base, self.role, total(self.waiting)),
            "tripped_fuses": tripped(self.base),
            "section_tabs": section_tabs(self.request, self.base),
        }


def page(methods: Sequence[str] = READ) -> Callable[[View], View]:
    """Makes a view of a function that takes a Visit."""

    def decorate(view: View) -> View:
        @wraps(view)
        def signed_in(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
            return _answer(view, Visit(request), arguments)

        return site.admin_view(require_http_methods(list(methods))(signed_in))

    return decorate


def base_page(least: Role, methods: Sequence[str] = READ) -> Callable[[View], View]:
    """Makes a view of a function that takes a BaseVisit, for members with at least that role."""

    def decorate(view: View) -> View:
        @page(methods)
        @wraps(view)
        def admitted(visit: Visit, base_id: int, **arguments: Any) -> HttpResponseBase:
            base = base_for(visit.user, base_id, least)
            return _answer(view, BaseVisit(visit.request, base, role_of(visit.user, base) or least), arguments)

        return admitted

    return decorate


def _answer(view: View, visit: Visit, arguments: dict[str, Any]) -> HttpResponseBase:
    try:
        return view(visit, **arguments)
    except Refused as refusal:
        return visit.refuse(refusal)
