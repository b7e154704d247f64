"""The one admin site. It admits every active user; each base then decides for itself."""

from typing import Any, cast

from django.contrib.auth.models import User
from django.contrib.auth.views import PasswordChangeView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from unfold.sites import UnfoldAdminSite

from kb.admin.navigation import account_group
from kb.admin.passwords import LoginForm, PasswordChangeForm, remember_browser, with_limit_status
from kb.admin.users import UserAdmin

# Our own list of bases is the index. The others look objects up without asking which base they are in.
_UNUSED_ROUTES = {"index", "search", "autocomplete", "view_on_site"}


class Site(UnfoldAdminSite):
    login_form = LoginForm
    final_catch_all_view = False

    def has_permission(self, request: HttpRequest) -> bool:
        return request.user.is_active

    def get_urls(self) -> list[Any]:
        return [route for route in super().get_urls() if getattr(route, "name", None) not in _UNUSED_ROUTES]

    def get_sidebar_list(self, request: HttpRequest) -> list[dict[str, Any]]:
        return [account_group(request)]

    def get_app_list(self, request: HttpRequest, app_label: str | None = None) -> list[Any]:
        """No page lists models, and building the list costs two queries."""
        return []

    def app_index(self, request: HttpRequest, app_label: str, extra_context: Any = None) -> Any:
        """Unfold links to it, and users are all that it could list."""
        return redirect("admin:auth_user_changelist")

    def login(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        if "HX-Request" in request.headers:
            # The session ended under a live page: reload it, rather than put this form inside it.
            return HttpResponse(headers={"HX-Refresh": "true"})
        response = super().login(request, extra_context)
        if request.method == "POST" and response.status_code == 302:
            remember_browser(request, response)
        return with_limit_status(response)

    def password_change(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> Any:
        view = PasswordChangeView.as_view(
            form_class=PasswordChangeForm,
            success_url=reverse("admin:password_change_done"),
            extra_context=self.each_context(request),
        )
        return with_limit_status(cast(HttpResponse, view(request)))

    def each_context(self, request: HttpRequest) -> dict[str, Any]:
        """The colours are in colors.css."""
        return super().each_context(request) | {"colors": None}


site = Site()
site.disable_action("delete_selected")
site.register(User, UserAdmin)
