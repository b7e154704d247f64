"""The confirmation of a purge."""

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _

from kb.admin.documents import document_in
from kb.admin.forms import PageForm
from kb.admin.visits import FORM, BaseVisit, base_page
from kb.models import Role
from kb.purge import purge
from kb.purge.extent import extent_of


class PurgeForm(PageForm):
    understood = forms.BooleanField(label=_("I understand that this cannot be undone"))


@base_page(Role.ADMIN, FORM)
def purge_document(visit: BaseVisit, document_id: int) -> HttpResponse:
    document, form = document_in(visit, document_id), PurgeForm.of(visit.request)
    if form.is_valid():
        purge(visit.base, visit.actor, document_id)
        # Not by name: a message waits in a cookie or in the session.
        messages.success(visit.request, _("The document was purged."))
        return redirect(visit.url("documents"))
    back = visit.url("document", document_id)
    return visit.render(
        "purge",
        _("Purge the document"),
        crumbs=[(_("Documents"), visit.url("documents")), (document.version.name, back)],
        document=document,
        extent=extent_of(visit.base, document_id),
        form=form,
        back=back,
        submit=_("Purge for good"),
    )
