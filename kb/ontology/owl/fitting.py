"""Drafts to the classes and properties that a base would have after the import."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from kb.errors import Invalid
from kb.inputs import parse
from kb.ontology.owl.contradictions import AnyTerm, without_cycles, without_mismatches
from kb.ontology.owl.datatypes import choose_datatypes
from kb.ontology.owl.drafts import Draft, Drafts
from kb.ontology.owl.keys import assign_keys, known_keys
from kb.ontology.owl.report import Remarks
from kb.ontology.owl.vocabulary import mint, short
from kb.ontology.schema import Class, Ontology, Property

_NAMING_CLASSES = ("parents", "domain", "range")
_NAMING_PROPERTIES = ("inverse_of", "ends_with", "sub_property_of", "chains")


def fit(drafts: Drafts, standing: Ontology, remarks: Remarks, *, replace: bool) -> Ontology:
    """The file's terms only. They may name the base's."""
    fitting = _Fitting(drafts, standing, remarks, replace)
    classes = fitting.classes()
    return Ontology(classes.values(), fitting.properties(Ontology((standing.classes | classes).values())))


class _Fitting:
    def __init__(self, drafts: Drafts, standing: Ontology, remarks: Remarks, replace: bool) -> None:
        self._standing, self._remarks, self._replace = standing, remarks, replace
        self._classes, self._properties = dict(drafts[Class]), drafts[Property]
        self._class_keys: dict[str, str] = {}
        self._property_keys: dict[str, str] = {}

    def classes(self) -> dict[str, Class]:
        standing, keys = self._standing.classes, self._class_keys
        self._add_named_classes()
        keys |= assign_keys(Class, self._classes, standing, self._remarks.adapted)
        built = {keys[iri]: self._build(Class, draft, standing, key=keys[iri]) for iri, draft in self._classes.items()}
        return without_cycles(built, standing, "parents", self._remarks.left_out)

    def properties(self, hierarchy: Ontology) -> list[Property]:
        standing, keys, left_out = self._standing.properties, self._property_keys, self._remarks.left_out
        keys |= assign_keys(
            Property, self._properties, standing, self._remarks.adapted, partial(self._suits, hierarchy)
        )
        datatypes = choose_datatypes(self._properties, keys, standing, self._remarks.adapted)
        built = {}
        for iri, draft in self._properties.items():
            key = keys[iri]
            if datatypes[key]:
                draft.fields.pop("range", None)
            built[key] = self._build(Property, draft, standing, key=key, datatype=datatypes[key])
        return without_mismatches(without_cycles(built, standing, "ends_with", left_out), standing, left_out)

    def _suits(self, hierarchy: Ontology, key: str, draft: Draft) -> bool:
        """Whether the base's facts would still fit. The `expires` of a video is not the `expires` of a contract."""
        own = self._standing.properties[key]
        return (not draft.targets or own.datatype in draft.targets) and all(
            hierarchy.fits(class_key, tuple(self._class_keys[iri] for iri in draft.fields.get(end, ())))
            for end in ("domain", "range")
            for class_key in getattr(own, end)
        )

    def _add_named_classes(self) -> None:
        """A class that is defined elsewhere is declared bare, and importing its own file later fills it in."""
        known = known_keys(Class, self._standing.classes)
        drafts = [*self._classes.values(), *self._properties.values()]
        named = {iri for draft in drafts for name in _NAMING_CLASSES for iri in draft.fields.get(name, ())}
        for iri in sorted(named - self._classes.keys() - known.keys()):
            self._classes[iri] = Draft(iri, only_named=True)
            self._remarks.adapted.add("Classes that the file names but does not define are declared bare", short(iri))

    def _build(self, kind: type[AnyTerm], draft: Draft, standing: Mapping[str, AnyTerm], **said: Any) -> AnyTerm:
        key = said["key"]
        said |= {"iri": None if draft.iri == mint(kind, key) else draft.iri} | self._by_keys(draft)
        before = standing[key].model_dump(exclude_defaults=True) if key in standing else {}
        # An export says all there is to say of its terms.
        whole = not draft.only_named and (self._replace or draft.exported_key)
        kept = {} if whole else {name: value for name, value in before.items() if name not in said}
        for name in () if draft.only_named else kept:
            self._remarks.adapted.add(f"The file says nothing of {name}, so the base's stays", key)
        for name, value in said.items():
            # RDF has no order, so another order is no change.
            if isinstance(value, tuple) and set(value) == set(before.get(name, ())):
                said[name] = before.get(name, ())
        return self._usable(kind, kept | said, short(draft.iri))

    def _by_keys(self, draft: Draft) -> dict[str, Any]:
        fields = dict(draft.fields)
        for name in fields.keys() & _NAMING_CLASSES:
            keys = dict.fromkeys(self._class_keys[iri] for iri in fields[name])
            fields[name] = tuple(sorted(keys) if name == "parents" else keys)
        for name in fields.keys() & _NAMING_PROPERTIES:
            value = fields.pop(name)
            found = {self._property_named(draft, one) for one in (value if isinstance(value, list) else [value])}
            if kept := sorted(filter(None, found)):
                fields[name] = tuple(kept) if isinstance(value, list) else kept[0]
        return fields

    def _property_named(self, draft: Draft, named: str | tuple[str, ...]) -> Any:
        """A key, or the keys of a chain. Declared bare, a property would fit every sentence, so it is not."""
        iris = [named] if isinstance(named, str) else named
        if missing := [iri for iri in iris if iri not in self._property_keys]:
            reason = "Axioms that name a property defined elsewhere: import its file first"
            self._remarks.left_out.add(reason, f"{short(draft.iri)} → {short(missing[0])}")
            return None
        keys = tuple(self._property_keys[iri] for iri in iris)
        return keys[0] if isinstance(named, str) else keys

    def _usable(self, kind: type[AnyTerm], fields: dict[str, Any], name: str) -> AnyTerm:
        """The term, less each field that the schema refuses."""
        try:
            return parse(kind, fields)
        except Invalid:
            accepted = {first: fields[first] for first in ("key", "datatype") if first in fields}
        for field in kind.model_fields:
            if field in fields:
                try:
                    parse(kind, accepted | {field: fields[field]})
                    accepted[field] = fields[field]
                except Invalid as refusal:
                    self._remarks.left_out.add("What a class or property cannot have", f"{name}: {refusal}")
        return parse(kind, accepted)
