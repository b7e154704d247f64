"""One row to a statement."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from kb import amounts, timewords
from kb.documents.decimals import decimal_mark
from kb.documents.imports import cells
from kb.documents.imports.columns import plain_words
from kb.errors import Invalid
from kb.inputs import lean, parse
from kb.ledger.drafts import MentionDraft
from kb.names import fold
from kb.ontology.schema import Ontology, Property, Term
from kb.timewords import DateOrder

Record = Mapping[str, str]


class _Vocabulary:
    """Finds a class or a property by its key or its label, however they are spaced and capitalised."""

    def __init__(self, kind: str, terms: Iterable[Term]) -> None:
        self.kind = kind
        self.found: dict[str, str] = {}
        self.spelled: dict[str, set[str]] = defaultdict(set)
        for term in terms:
            self.found[term.key] = term.key
            for spelling in (term.key, term.title):
                self.spelled[plain_words(spelling)].add(term.key)

    def key(self, cell: str) -> str:
        if cell not in self.found:
            keys = sorted(self.spelled.get(plain_words(cells.check_filled(cell, self.kind)), ()))
            if not keys:
                raise ValueError(f"the base has no {self.kind} {cell[:40]!r}")
            if len(keys) > 1:
                raise ValueError(f"the {self.kind} {cell[:40]!r} could be {' or '.join(keys)}: write its key")
            self.found[cell] = keys[0]
        return self.found[cell]


class RowReader:
    """Reads rows in the light of the whole table: its date order, its decimal mark and the classes of its names."""

    def __init__(self, ontology: Ontology, records: Iterable[Record], order: DateOrder) -> None:
        self.ontology = ontology
        self.property_names = _Vocabulary("property", ontology.properties.values())
        self.class_names = _Vocabulary("class", ontology.classes.values())
        self.classes: dict[str, set[str]] = defaultdict(set)
        # A name that many rows repeat is checked and kept once.
        self.mentions: dict[tuple[str, str, str], MentionDraft] = {}
        values: dict[str | None, list[str]] = defaultdict(list)
        dates: set[str] = set()
        for record in records:
            dates.update((record["from"], record["to"]))
            try:
                declared = self._property(record)
                values[declared.datatype].append(record["value"])
                self._note_classes(record, declared)
            except ValueError:
                continue  # `fields` reports it, with its row.
        self.order = timewords.order_shown("\n".join(dates.union(values["date"]))) or order
        self.decimal_mark = decimal_mark(values["number"])

    def fields(self, record: Record) -> dict[str, Any]:
        """A statement's fields. Raises ValueError for a bad row."""
        declared = self._property(record)
        fields = {
            "subject": self._mention(record, "subject", declared.domain),
            "property": declared.key,
            "valid_from": cells.start(record["from"], self.order),
            "valid_to": cells.end(record["to"], self.order),
            "temporary": cells.truth(record["temporary"] or "no"),
            "confidence": record["confidence"].replace(",", ".") or 1,
        }
        if not declared.datatype:
            return fields | {"object": self._mention(record, "value", declared.range)}
        value, unit = cells.check_filled(record["value"], "value"), amounts.unit_of(record["unit"])
        if declared.datatype == "number":
            value, written = cells.number(value, self.decimal_mark)
            if written and unit and written != unit:
                raise ValueError(f"the value is in {written}, but the unit is {unit}")
            return fields | {"value": value, "unit": written or unit or None}
        if declared.datatype == "date":
            value = cells.date(value, self.order)
        elif declared.datatype == "boolean":
            value = str(cells.truth(value)).lower()
        return fields | {"value": value}

    def _property(self, record: Record) -> Property:
        return self.ontology.properties[self.property_names.key(record["property"])]

    def _stated_class(self, record: Record, end: str, allowed: tuple[str, ...]) -> str | None:
        if given := record[f"{end} class"]:
            return self.class_names.key(given)
        return allowed[0] if len(allowed) == 1 else None

    def _note_classes(self, record: Record, declared: Property) -> None:
        for end, allowed in (("subject", declared.domain), ("value", declared.range)):
            if (end == "subject" or not declared.datatype) and (class_key := self._stated_class(record, end, allowed)):
                self.classes[fold(record[end])].add(class_key)

    def _mention(self, record: Record, end: str, allowed: tuple[str, ...]) -> MentionDraft:
        name = cells.check_filled(record[end], end)
        if not (class_key := self._stated_class(record, end, allowed)):
            fitting = [key for key in self.classes.get(fold(name), ()) if self.ontology.fits(key, allowed)]
            narrowest = [key for key in fitting if self.ontology.lineage(key).issuperset(fitting)]
            if not narrowest:
                choices = " or ".join(allowed) or "of any class"
                raise ValueError(f"{name[:40]!r} could be {choices}: say which in a column named '{end} class'")
            class_key = narrowest[0]
        mention = name, class_key, record[f"{end} key"]
        if mention not in self.mentions:
            try:
                draft = parse(MentionDraft, {"name": name, "class": class_key, "key": mention[2] or None})
            except Invalid as fault:
                raise ValueError(f"{end} {fault}") from None
            self.mentions[mention] = lean(draft)
        return self.mentions[mention]
