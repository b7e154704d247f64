"""A base's settings, and the test of the model connection."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _

from kb.admin.forms import PageForm
from kb.admin.visits import FORM, BaseVisit, base_page
from kb.inputs import MAX_ID, MAX_NAME
from kb.llm import checking, config, embeddings
from kb.llm.usage import charged_today
from kb.models import Base, ModelCheck, Role
from kb.switches import save_settings


class SettingsForm(PageForm):
    name = forms.CharField(label=_("Name"), max_length=MAX_NAME)
    date_order = forms.ChoiceField(
        label=_("How do your documents write dates?"),
        help_text=_("It applies to documents read from now on."),
        choices=[("", _("Do not guess: 03/04/2024 could be either")), *Base.DateOrder.choices],
        required=False,
        widget=forms.RadioSelect,
    )
    daily_token_budget = forms.IntegerField(
        label=_("Daily token budget"),
        help_text=_(
            "The most model tokens that this base may use in a day (UTC). Empty means no limit; 0 pauses reading."
        ),
        min_value=0,
        max_value=MAX_ID,
        required=False,
        widget=forms.NumberInput({"class": "short"}),
    )


@base_page(Role.ADMIN, FORM)
def settings(visit: BaseVisit) -> HttpResponse:
    saved = {name: getattr(visit.base, name) for name in SettingsForm.base_fields}
    form = SettingsForm.of(visit.request, initial=saved)
    if form.is_valid():
        save_settings(visit.base, **form.cleaned_data)
        messages.success(visit.request, _("The settings are saved."))
        return redirect(visit.url("settings"))
    models = [
        (_("Reading, the agents and chat"), config.model_name(), config.is_local(), config.endpoint_host()),
        (
            _("Search by meaning"),
            embeddings.model_name(),
            embeddings.is_local(),
            config.endpoint_host(for_embeddings=True),
        ),
    ]
    use: dict[str, Any] = {"models": models, "tokens": charged_today(visit.base)}
    return visit.render("settings", _("Settings"), form=form, **use, **_check(visit.base))


@base_page(Role.ADMIN, FORM)
def model_check(visit: BaseVisit) -> HttpResponse:
    if visit.request.method == "POST":
        checking.request_check(visit.base)
    return visit.fragment("model_check", **_check(visit.base))


def _check(base: Base) -> dict[str, Any]:
    check = ModelCheck.objects.filter(base=base).first()
    if check is None:
        return {}
    return {"check": check, "is_under_way": checking.is_under_way(check), "is_overdue": checking.is_overdue(check)}
