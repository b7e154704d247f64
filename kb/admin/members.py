"""Who may see a base, and in which role."""

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _

from kb.access import role_of, set_member
from kb.admin.forms import PageForm
from kb.admin.paging import paged
from kb.admin.visits import FORM, BaseVisit, base_page
from kb.models import Role

ROLES = [
    (Role.VIEWER.value, _("Viewer: reads everything")),
    (Role.EDITOR.value, _("Editor: also adds documents, corrects facts and settles conflicts")),
    (Role.ADMIN.value, _("Admin: also changes the ontology, members and settings")),
]


class MemberForm(PageForm):
    username = forms.CharField(
        label=_("Username"), max_length=150, help_text=_("They need an account first. A superuser creates those.")
    )
    role = forms.TypedChoiceField(
        label=_("Role"), choices=ROLES, coerce=int, initial=Role.VIEWER.value, widget=forms.RadioSelect
    )


@base_page(Role.ADMIN, FORM)
def members(visit: BaseVisit) -> HttpResponse:
    form = MemberForm.of(visit.request)
    if form.is_valid():
        with form.showing_refusals():
            role = None if "remove" in visit.request.POST else Role(form.cleaned_data["role"])
            set_member(visit.base, form.cleaned_data["username"], role)
            messages.success(visit.request, _("The members are saved."))
            still_admin = role_of(visit.user, visit.base) == Role.ADMIN
            return redirect(visit.url("members") if still_admin else "admin:index")
    listed = paged(visit.request, visit.base.members.select_related("user").order_by("user__username"))
    return visit.render("members", _("Members"), form=form, page=listed, roles=Role.choices)
