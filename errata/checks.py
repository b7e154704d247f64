"""The one set of checks, whichever way the model was asked. What fails them touches nothing."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from django.db.models import Q, QuerySet

from errata.flags import Item
from errata.opinions import Opinion, Row
from errata.passages import Span
from kb import quotes
from kb.inputs import MAX_NAME, MAX_QUOTE
from kb.ledger.drafts import MentionDraft, ReadStatement
from kb.models import Action, Alias, Fact, Identity, Statement, Version
from kb.names import fold
from kb.ontology.schema import Ontology, Property
from kb.periods import UNKNOWN, optional_period
from kb.reading.checks import Checker
from kb.reading.locating import locate
from kb.reading.proposals import Proposal
from kb.reading.results import Context, context_for
from kb.reading.structured import SURE
from kb.timewords import DateOrder

# The text on either side of a quote in which the reader's checks look for hedges and dates.
_SURROUNDINGS = 1200


class Refusal(Exception):
    """`cause` is a key of `errata.causes`."""

    def __init__(self, cause: str) -> None:
        self.cause = cause


@dataclass(frozen=True, eq=False)
class Change:
    """An opinion that has passed the checks. `aliases` are the ends of its new claim."""

    item: Item | None
    span: Span
    new: ReadStatement | None = None
    aliases: tuple[int, ...] = ()

    @property
    def old(self) -> Statement | None:
        return self.item.said if self.item else None


class Checks:
    def __init__(self, version: Version, ontology: Ontology, order: DateOrder) -> None:
        self.version, self.ontology, self.order = version, ontology, order
        self.base_id = version.document.base_id
        self._written: set[tuple[object, ...]] = set()

    def change(self, opinion: Opinion, span: Span | None) -> Change:
        """For any verdict but keep, given where its quote was found. Raises Refusal."""
        row, item = opinion.row, opinion.item
        if opinion.is_early:
            raise Refusal("early")
        if not span:
            raise Refusal("quote_not_found")
        if row.verdict == "retract":
            return Change(item, span)
        old = item.said if item else None
        declared = self._property(row.property or (old.property if old else ""))
        were = (old.subject, old.object) if old else (None, None)
        subject = self._alias(row.subject, declared.domain, *were)
        target = None if declared.datatype else self._alias(_target(row), declared.range, *reversed(were))
        if not self.ontology.fits(subject.class_key, declared.domain) or (
            target and not self.ontology.fits(target.class_key, declared.range)
        ):
            raise Refusal("wrong_class")
        value = "" if target else _target(row) or (old.value_words or old.value if old else "")
        new = self._read(row, span, subject, declared, target, value, is_dated=not item)
        self._refuse_repeat(new, subject, target, item)
        ends = tuple(end.id for end in (subject, target) if end)
        return Change(item, span, self._inheriting(new, item) if item else new, ends)

    def find(self, opinion: Opinion) -> Span | None:
        """In the whole text, so a quote may cross a border between chunks. It is looked for at the fact's own first."""
        quote, text, near = opinion.row.quote or "", self.version.text, opinion.item.span[0] if opinion.item else 0
        if len(quote) > MAX_QUOTE or not any(char.isalnum() for char in quote):
            return None
        span = quotes.locate(quote, text, near)
        if not span and (loosely := locate(quote.rstrip(". "), text, near)):
            span = loosely.span()
        return span if span and span[1] - span[0] <= MAX_QUOTE else None

    def _property(self, name: str) -> Property:
        labelled = [each for each in self.ontology.properties.values() if fold(each.title) == fold(name)]
        if name not in self.ontology.properties and len(labelled) != 1:
            raise Refusal("no_property")
        return self.ontology.properties.get(name) or labelled[0]

    def _alias(self, name: str | None, allowed: tuple[str, ...], kept: Alias | None, other: Alias | None) -> Alias:
        """One that exists, so that writing under it makes no entity. Among namesakes, this document's comes first.

        `kept` and `other` are the revised claim's ends, at this place and at the opposite one.
        """
        if not name and kept:
            return kept
        folded = fold(name or "")[: 4 * MAX_NAME]
        if own := [end for end in (kept, other) if end and end.folded == folded]:
            return own[0]
        named = list(self._identities().filter(folded=folded, alias__split_off=False).select_related("alias"))
        named = [each for each in named if self.ontology.fits(each.class_key, allowed)] or named
        mentioned = [each for each in named if each.alias_id in self._mentioned]
        if not named:
            raise Refusal("no_entity")
        if len({each.entity_id for each in mentioned or named}) > 1:
            raise Refusal("several_entities")
        if not mentioned and not locate(name or "", self.version.text):
            raise Refusal("name_not_found")
        return (mentioned or named)[0].alias

    def _identities(self) -> QuerySet[Identity]:
        return Identity.objects.current().filter(base_id=self.base_id).order_by("id")

    @cached_property
    def _statements(self) -> QuerySet[Statement]:
        return Statement.objects.filter(version__document_id=self.version.document_id)

    @cached_property
    def _mentioned(self) -> set[int | None]:
        return {end for ends in self._statements.values_list("subject_id", "object_id").distinct() for end in ends}

    @cached_property
    def _context(self) -> Context:
        return context_for(self.version.name, self.version.text, optional_period(self.version.date), self.order)

    def _read(
        self, row: Row, span: Span, subject: Alias, declared: Property, target: Alias | None, value: str, is_dated: bool
    ) -> ReadStatement:
        """A new claim passes all that the reader's do: code finds its value and dates, and refuses what is hedged."""
        offset, text = max(0, span[0] - _SURROUNDINGS), self.version.text
        ends = [self._mention(end) for end in (subject, target) if end]
        checker = Checker(text[offset : span[1] + _SURROUNDINGS], replace(self._context, names=ends), self.ontology)
        start, end = (row.start or "", row.to or "") if is_dated else ("", "")
        proposal = Proposal(
            subject=ends[0],
            property=declared.key,
            phrase="",
            object=ends[1] if target else None,
            value_words=value,
            quote=text[slice(*span)],
            confidence=SURE,
            from_words=start,
            to_words=end,
            is_over=end == UNKNOWN,
            near=span[0] - offset,
        )
        read = checker.check(proposal)
        if not read or checker.drops:
            raise Refusal(checker.drops[0].reason)
        bare = [end and end.model_copy(update={"other_names": ()}) for end in (read.subject, read.object)]
        placed = {"quote": proposal.quote, "quote_start": span[0]}
        return read.model_copy(update={"subject": bare[0], "object": bare[1], **placed})

    def _mention(self, alias: Alias) -> MentionDraft:
        others = tuple(alias.other_names.values_list("name", flat=True).distinct()[:20])
        fields = {"name": alias.name, "class": alias.class_key, "key": alias.key or None, "other_names": others}
        return MentionDraft.model_validate(fields)

    def _refuse_repeat(self, new: ReadStatement, subject: Alias, target: Alias | None, item: Item | None) -> None:
        """What the document was already read to say is not written again: least of all, once it is retracted."""

        def aliases_like(alias: Alias) -> QuerySet[Identity, Any]:
            entity = self._identities().filter(alias=alias).values("entity_id")
            return self._identities().filter(entity_id__in=entity).values("alias_id")

        same = self._statements.filter(
            Q(object__in=aliases_like(target)) if target else Q(value__iexact=new.value),
            subject__in=aliases_like(subject),
            property=new.property,
        )
        triple = (subject.id, new.property, target.id if target else fold(new.value or ""))
        if triple in self._written or same.exists():
            raise Refusal("no_change" if item and same.filter(claim__in=item.claims).exists() else "already_read")
        self._written.add(triple)

    def _inheriting(self, new: ReadStatement, item: Item) -> ReadStatement:
        """One claim may give the start and another the end."""
        corrections = Action.objects.filter(
            base=self.base_id, claims__overlap=item.claims, kind__in=("close_old", "retime_new"), active=True
        )
        if any(said.anchor != self.version.date for said in item.statements) or corrections.exists():
            # The document was redated, or the governor moved a date, and only the fact knows its dates now.
            start, end = Fact.objects.values_list("valid_from", "valid_to").get(id=item.fact)
            dates = {"valid_from": start or None, "valid_to": end or None}
        else:
            first = min(item.statements, key=lambda said: (not said.valid_from, said.valid_from))
            last = max(item.statements, key=lambda said: (said.valid_to not in ("", UNKNOWN), said.valid_to))
            dates = {"valid_from": first.valid_from or None, "from_words": first.from_words}
            dates |= {"valid_to": last.valid_to or None, "to_words": last.to_words}
        return new.model_copy(update=dates | {"temporary": any(said.temporary for said in item.statements)})


def _target(row: Row) -> str:
    return str(row.object).lower() if isinstance(row.object, bool) else row.object or ""
