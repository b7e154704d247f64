"""The forms for a class and for a property. Each has a field for everything that a declaration holds."""

from collections.abc import Mapping
from itertools import chain
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from django.utils.translation import gettext_lazy as _

from kb.admin.forms import PageForm
from kb.inputs import MAX_NAME, MAX_QUOTE
from kb.ontology.schema import Ontology, Term
from kb.wording import class_titles

DATATYPES = {"text": _("Text"), "number": _("A number"), "date": _("A date"), "boolean": _("Yes or no")}
MOST_CHECKBOXES = 30


class KeyBoxes(forms.Widget):
    """A box for each key and two spare ones. All suggest from one list on the page, however long it is."""

    use_fieldset = True

    def value_from_datadict(self, data: Any, files: Any, name: str) -> list[str]:
        return [key.strip() for key in data.getlist(name)]

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        keys = list(value or ())
        while keys and not keys[-1]:
            keys.pop()
        boxes = ((name, key, self.attrs["list"]) for key in [*keys, *[""] * (2 + len(keys) % 2)])
        box = '<input type="text" name="{0}" value="{1}" list="{2}" aria-label="{0}" autocomplete="off">'
        return format_html('<div class="keys">{}</div>', format_html_join("", box, boxes))


class KeysField(forms.Field):
    """Keys of "classes" or of "properties". The ledger refuses those that are not declared."""

    def __init__(self, of: str, **options: Any) -> None:
        super().__init__(required=False, widget=KeyBoxes({"list": f"declared-{of}"}), **options)
        self.of = of

    def to_python(self, value: Any) -> list[Any]:
        return list(dict.fromkeys(filter(None, value)))


class ChainsField(KeysField):
    """Its boxes are read two by two."""

    def to_python(self, value: Any) -> list[Any]:
        pairs = [tuple(value[start : start + 2]) for start in range(0, len(value), 2)]
        if any(any(pair) and not all(pair) for pair in pairs):
            raise ValidationError(_("A chain needs both of its properties."))
        return [pair for pair in pairs if all(pair)]


def _optional_text(label: Any, help_text: Any = "", max_length: int = MAX_NAME, **attrs: str) -> forms.CharField:
    widget = forms.TextInput(attrs)
    return forms.CharField(
        label=label, help_text=help_text, max_length=max_length, required=False, empty_value=None, widget=widget
    )


def _switch(label: Any, example: Any) -> forms.BooleanField:
    return forms.BooleanField(label=label, help_text=example, required=False)


class TermForm(PageForm):
    key = forms.RegexField(
        r"^\w[\w.:-]*\Z",
        label=_("Key"),
        max_length=100,
        strip=True,
        help_text=_("Its name in the API, such as “works_for”. It cannot be changed later."),
        error_messages={"invalid": _("Use letters, digits and underscores, with no spaces.")},
    )
    label = _optional_text(_("Label"))
    description = forms.CharField(
        label=_("Description"),
        max_length=MAX_QUOTE,
        required=False,
        help_text=_("The model reads this to know what to look for."),
        widget=forms.Textarea({"rows": 2}),
    )
    iri = _optional_text(_("IRI (optional)"), _("Its identifier in OWL files."), MAX_QUOTE)

    def __init__(
        self, *args: Any, ontology: Ontology, terms: Mapping[str, Term], key: str | None, **options: Any
    ) -> None:
        super().__init__(*args, **options)
        self.initial = terms[key].model_dump() if key else {}
        self.initial["chains"] = list(chain.from_iterable(self.initial.get("chains", ())))
        self.taken = terms.keys() - {key}
        self.fields["key"].disabled = bool(key)
        self.fields["iri"] = self.fields.pop("iri")
        if len(ontology.classes) <= MOST_CHECKBOXES:
            for field in self.fields.values():
                if isinstance(field, KeysField) and field.of == "classes":
                    choices = list(class_titles(ontology).items())
                    field.widget = forms.CheckboxSelectMultiple({"class": "inline"}, choices)

    def clean_key(self) -> str:
        key: str = self.cleaned_data["key"]
        if key in self.taken:
            raise ValidationError(_("This key is taken. Edit that one, or choose another key."))
        return key


class ClassForm(TermForm):
    parents = KeysField("classes", label=_("It is a kind of"))


class PropertyForm(TermForm):
    domain = KeysField("classes", label=_("It is said of"), help_text=_("Choose none to allow every class."))
    datatype = forms.TypedChoiceField(
        label=_("Its value is"),
        choices=[("", _("Another entity")), *DATATYPES.items()],
        required=False,
        empty_value=None,
    )
    range = KeysField(
        "classes", label=_("If another entity, of which class?"), help_text=_("Choose none to allow every class.")
    )
    unit = _optional_text(_("If a number, in which unit?"))
    temporal = forms.ChoiceField(
        label=_("In time, it is"),
        choices=[
            ("state", _("A state: it holds from a start until an end, like a job")),
            ("event", _("An event: it happens on a date, like a signing")),
            ("timeless", _("Timeless: it always holds, like a date of birth")),
        ],
        initial="state",
        widget=forms.RadioSelect,
    )
    functional = _switch(
        _("One value at a time (functional)"), _("A person has one salary, so a new salary ends the old one.")
    )
    inverse_functional = _switch(
        _("One subject at a time (inverse functional)"), _("A project has one lead, so a new lead ends the old one.")
    )
    transitive = _switch(_("It carries along (transitive)"), _("If A is in B and B is in C, then A is in C."))
    symmetric = _switch(_("It goes both ways (symmetric)"), _("If A is a partner of B, then B is a partner of A."))
    ends_with = _optional_text(
        _("It ends with"), _("A salary ends when the person's last “works_for” does."), list="declared-properties"
    )
    inverse_of = _optional_text(
        _("It is the inverse of"), _("“employs” is the inverse of “works_for”."), list="declared-properties"
    )
    sub_property_of = KeysField(
        "properties", label=_("It is a special case of"), help_text=_("Whoever “leads” a project also “works_on” it.")
    )
    chains = ChainsField(
        "properties",
        label=_("It follows from a chain"),
        help_text=_("One chain a row: “located_in”, then “country”, gives “country”. Preview adds a spare row."),
    )
