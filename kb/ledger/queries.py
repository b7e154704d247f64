"""Every read of the ledger starts here, from a moment on the record clock."""

import re
from datetime import UTC, date, datetime, time

from django.contrib.postgres.expressions import ArraySubquery
from django.db.models import F, Q, QuerySet

from kb.errors import Invalid
from kb.models import Base, Conflict, Document, Evidence, Fact, Identity, Proof, Violation
from kb.models.spelled import among, planned_once, spelled_once
from kb.names import fold
from kb.periods import Period, period

_HEAD = "SELECT head, ontology_tag FROM kb_base WHERE id = %s "


def moment(base: Base, as_of: str | datetime | None = None) -> datetime:
    """The moment to read at. Reads that share it agree with one another, whatever is written meanwhile."""
    asked = parse_instant(as_of) if isinstance(as_of, str) and as_of else as_of or None
    if asked and asked <= base.head:
        return asked
    # A writer may have stamped a moment before the one asked for, and not committed yet: wait it out.
    lock = "FOR SHARE" if asked else ""
    ((base.head, base.ontology_tag),) = planned_once(_HEAD + lock, [base.id])
    return min(asked, base.head) if asked else base.head


def parse_instant(text: str) -> datetime:
    """ISO 8601, in UTC unless it says otherwise. A day, month or year alone means its end."""
    # An offset's plus sign arrives as a space when it is typed into a URL.
    spelled = re.sub(r"(:\d\d(?:\.\d+)?) (\d\d(?::?\d\d)?)$", r"\1+\2", text.strip())
    try:
        if len(spelled) <= len(date.min.isoformat()):
            return datetime.combine(period(spelled).last, time.max, UTC)
        instant = datetime.fromisoformat(spelled)
        return instant.astimezone(UTC) if instant.tzinfo else instant.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        raise Invalid(f"{text[:40]!r} is not a moment: write 2024-07-05 or 2024-07-05T14:30:00Z", "as_of") from None


def spell_instant(instant: datetime) -> str:
    """Exact, and safe to paste into a URL as `as_of`."""
    return instant.astimezone(UTC).isoformat(timespec="microseconds").replace("+00:00", "Z")


def _identities(base: Base, moment: datetime) -> QuerySet[Identity]:
    return Identity.objects.as_of(moment).filter(base=base)


def find_entities(
    base: Base,
    moment: datetime,
    *,
    name: str | None = None,
    containing: str | None = None,
    entity_id: int | None = None,
) -> QuerySet[Identity]:
    """One row for each entity: the identity of the alias that it takes its id and name from."""
    identities = _identities(base, moment)
    entities = identities.filter(alias_id=F("entity_id"), own_name=True)
    for lookup, wanted in (("folded", name), ("folded__contains", containing)):
        if wanted is not None:
            entities = entities.filter(entity_id__in=identities.filter(**{lookup: fold(wanted)}).values("entity_id"))
    if entity_id is not None:
        entities = entities.filter(entity_id__in=identities.filter(alias_id=entity_id).values("entity_id"))
    return entities


def names_of(base: Base, moment: datetime, entity_id: int) -> list[str]:
    return sorted(set(_identities(base, moment).filter(entity_id=entity_id).values_list("name", flat=True)))


def find_facts(
    base: Base,
    moment: datetime,
    *,
    entity: str | None = None,
    entity_id: int | None = None,
    property: str | None = None,
    at: Period | None = None,
) -> QuerySet[Fact]:
    """`entity` is any of its names. The id of an entity that was merged away finds the one that it joined."""
    facts = Fact.objects.as_of(moment).at(at).filter(base=base)
    for lookup, wanted in (("folded", None if entity is None else fold(entity)), ("alias_id", entity_id)):
        if wanted is not None:
            # Fetched first: with the ids in hand the planner always takes the two indexes.
            ids = set(_identities(base, moment).filter(**{lookup: wanted}).values_list("entity_id", flat=True))
            facts = facts.filter(Q(subject_id__in=ids) | Q(object_id__in=ids))
    return facts if property is None else facts.filter(property=property)


def facts_of_entity(base: Base, moment: datetime, name_or_id: str | int, at: Period | None, limit: int) -> list[Fact]:
    """The first of `find_facts`, by id. It is the commonest read, so its query is spelled once."""
    name, alias = (fold(name_or_id), None) if isinstance(name_or_id, str) else (None, name_or_id)
    first, last = (at.first, at.last) if at else (None, None)
    return _facts_of(base.id, moment, name, alias, first, last, limit=limit)


@spelled_once
def _facts_of(
    base_id: int, moment: datetime, folded: str | None, alias: int | None, first: date | None, last: date, *, limit: int
) -> QuerySet[Fact]:
    """An entity is in one base, so its ends' indexes are all that the planner is offered."""
    known = Identity.objects.as_of(moment).filter(Q(alias_id=alias) if folded is None else Q(folded=folded))
    entities = ArraySubquery(known.filter(base=base_id).values("entity_id"))
    facts = Fact.objects.as_of(moment).filter(Q(among("subject_id", entities)) | Q(among("object_id", entities)))
    return (facts.between(first, last) if first else facts).order_by(F("id") + 0)[:limit]


def facts_from(document: Document, moment: datetime) -> QuerySet[Fact]:
    evidence = Evidence.objects.as_of(moment).filter(statement__version__document=document)
    return Fact.objects.as_of(moment).filter(id__in=evidence.values("fact_id"))


def open_conflicts(base: Base, moment: datetime) -> QuerySet[Conflict]:
    return Conflict.objects.as_of(moment).filter(base=base).select_related("old", "new")


def find_evidence(fact: Fact, moment: datetime) -> QuerySet[Evidence]:
    return Evidence.objects.as_of(moment).filter(fact=fact)


def find_premises(fact: Fact, moment: datetime) -> list[Fact]:
    """The asserted facts that a derived one rests on, in the order in which its proof follows them."""
    ids = Proof.objects.as_of(moment).filter(fact=fact).values_list("premises", flat=True).first() or []
    premises = Fact.objects.in_bulk(ids)
    return [premises[premise] for premise in ids]


def find_violations(base: Base, moment: datetime) -> QuerySet[Violation]:
    return Violation.objects.as_of(moment).filter(base=base).select_related("subject", "object")


def flagged_facts(base: Base, moment: datetime) -> QuerySet[Fact]:
    """Those with an end outside its domain or range, or a value that is not of its datatype."""
    return find_facts(base, moment).exclude(flags="")
