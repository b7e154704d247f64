"""A user's own API tokens."""

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _

from kb.admin.forms import PageForm
from kb.admin.paging import paged
from kb.admin.visits import FORM, WRITE, Visit, page
from kb.inputs import MAX_NAME
from kb.models import Scope, Token
from kb.tokens import issue_token, revoke_token

_SCOPES = {
    Scope.READ: _("Read: it can search and ask, and changes nothing"),
    Scope.AGENT: _("Agent: it can also add text, and propose facts for a person to approve"),
    Scope.FULL: _("Full: it can do whatever you can"),
}


class TokenForm(PageForm):
    name = forms.CharField(label=_("What is it for?"), max_length=MAX_NAME)
    scope = forms.TypedChoiceField(label=_("What may it do?"), choices=_SCOPES, coerce=int, initial=Scope.READ)


@page(FORM)
def tokens(visit: Visit) -> HttpResponse:
    form, secret = TokenForm.of(visit.request), ""
    if form.is_valid():
        with form.showing_refusals():
            # No redirect: the secret would have to wait in a cookie or in the session.
            secret = issue_token(visit.user, **form.cleaned_data)[1]
            form = TokenForm()
    own = paged(visit.request, Token.objects.filter(user=visit.user).order_by("-id"))
    return visit.render("tokens", _("API tokens"), form=form, secret=secret, page=own)


@page(WRITE)
def revoke(visit: Visit, token_id: int) -> HttpResponse:
    revoke_token(visit.user, token_id)
    messages.success(visit.request, _("The token is revoked."))
    return redirect("admin:tokens")
