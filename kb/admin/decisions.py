"""The one page on which a person takes an action: what it is about, what it would change, and why."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext_lazy as _

from kb.admin.forms import PageForm
from kb.admin.previews import sides_of
from kb.admin.summaries import in_language
from kb.admin.visits import BaseVisit
from kb.inputs import MAX_QUOTE
from kb.ledger.actions import act, preview


class DecisionForm(PageForm):
    """Its fields are named as the action's arguments are."""

    why = forms.CharField(label=_("Reason (optional)"), max_length=MAX_QUOTE, required=False)

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.fields["why"] = self.fields.pop("why")

    def arguments(self) -> dict[str, Any]:
        return {name: value for name, value in self.cleaned_data.items() if value}


def decide(
    visit: BaseVisit,
    body: dict[str, Any],
    title: object,
    *,
    back: str,
    form: DecisionForm | None = None,
    **context: Any,
) -> HttpResponse:
    """Shows the form, previews the action or takes it. `body` is the action, less what the form adds."""
    form = DecisionForm.of(visit.request) if form is None else form
    if "preview" in visit.request.GET:
        return _preview(visit, body, form)
    if url_has_allowed_host_and_scheme(came_from := visit.request.GET.get("next", ""), None) and came_from[0] == "/":
        back = came_from
    if form.is_valid():
        with form.showing_refusals():
            action = act(visit.base, visit.actor, form.arguments() | body)
            messages.success(visit.request, in_language(action.summary))
            return redirect(back)
    return visit.render("decision", title, form=form, back=back, submit=title, **context)


def _preview(visit: BaseVisit, body: dict[str, Any], form: DecisionForm) -> HttpResponse:
    """Answers 200 even when the action would be refused: that is the preview's finding."""
    sides = []
    if form.is_valid():
        with form.showing_refusals():
            sides = sides_of(visit.base, preview(visit.base, visit.actor, form.arguments() | body))
    faults = {error.code for errors in form.errors.as_data().values() for error in errors}
    context = {"form": form, "sides": sides, "is_unfinished": faults == {"required"}}
    return render(visit.request, "pages/parts/preview.html", context)
