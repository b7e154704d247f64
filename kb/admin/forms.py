"""What the pages' forms share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self

from django import forms
from django.core.exceptions import ValidationError
from django.forms.utils import flatatt
from django.http import HttpRequest
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from django.utils.translation import gettext_lazy as _

from kb.admin.remarks import remark
from kb.errors import Invalid, Refused
from kb.inputs import MAX_NAME
from kb.periods import UNKNOWN, period


class PageForm(forms.Form):
    """Shows the ledger's refusals as its own errors, so that what was typed is kept."""

    _refused_with = 400

    @classmethod
    def of(cls, request: HttpRequest, **options: Any) -> Self:
        """Filled from a POST, and blank otherwise."""
        return cls(request.POST, request.FILES, **options) if request.method == "POST" else cls(**options)

    @property
    def status(self) -> int:
        return self._refused_with if self.errors else 200

    @contextmanager
    def showing_refusals(self) -> Iterator[None]:
        try:
            yield
        except Refused as refusal:
            self._refused_with = refusal.status
            if (
                isinstance(refusal, Invalid)
                and (field := refusal.where.rpartition(".")[2].partition("[")[0]) in self.fields
            ):
                self.add_error(field, remark(refusal.message))
            else:
                self.add_error(None, remark(refusal))


class SearchForm(PageForm):
    q = forms.CharField(label=_("Name"), required=False, max_length=MAX_NAME, widget=forms.SearchInput)

    @property
    def words(self) -> str:
        return self.cleaned_data["q"] if self.is_valid() else ""


class LongSelect(forms.Select):
    """Django renders a template for each option, which is slow for an ontology's worth of them."""

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        options = ((key, " selected" if key == value else "", label) for key, label in self.choices)
        listed = format_html_join("", '<option value="{}"{}>{}</option>', options)
        return format_html('<select name="{}"{}>{}</select>', name, flatatt(attrs or {}), listed)


class PeriodField(forms.CharField):
    """A year, a month or a day. A date picker would force a precision that the user may not have."""

    def __init__(self, placeholder: Any = "", **options: Any) -> None:
        options.setdefault("help_text", _("A year, a month or a day: 2024, 2024-07 or 2024-07-05."))
        super().__init__(widget=forms.TextInput({"placeholder": placeholder, "class": "short"}), **options)

    def validate(self, value: str) -> None:
        super().validate(value)
        try:
            if value:
                period(value)
        except ValueError as error:
            raise ValidationError(remark(error)) from None


class MomentField(forms.CharField):
    """A moment on the record clock, which the ledger reads."""

    def __init__(self, placeholder: Any = "", **options: Any) -> None:
        super().__init__(max_length=50, widget=forms.TextInput({"placeholder": placeholder}), **options)


class EndField(PeriodField):
    def validate(self, value: str) -> None:
        if value != UNKNOWN:
            super().validate(value)
