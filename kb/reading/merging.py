"""Joins what one chunk says more than once, since the ledger would take each part for a claim of its own."""

from kb.ledger.drafts import ReadStatement
from kb.names import fold
from kb.ontology.schema import Ontology, Property
from kb.periods import UNKNOWN, Period, period
from kb.reading.results import Dropped

_LONGEST_QUOTE = 600


def merged(statements: list[ReadStatement], text: str) -> list[ReadStatement]:
    """An undated repeat would open at the document's date, and a start and its end belong together."""
    kept: dict[tuple[str, ...], list[ReadStatement]] = {}
    for statement in statements:
        target = statement.object.name if statement.object else statement.value or ""
        same = kept.setdefault((fold(statement.subject.name), statement.property or statement.phrase, fold(target)), [])
        for index, earlier in enumerate(same):
            if joined := _joined(earlier, statement, text):
                same[index] = joined
                break
        else:
            same.append(statement)
    return sorted((each for same in kept.values() for each in same), key=lambda each: each.quote_start or 0)


def without_predecessors(
    statements: list[ReadStatement], ontology: Ontology, date: Period | None
) -> tuple[list[ReadStatement], list[Dropped]]:
    """Drops "A" of "B took over from A on 1 May" when that is all that is said of A.

    B's start ends A anyway. Kept, A would hold on 1 May only, or not at all, and be in conflict with B.
    """
    kept, drops = [], []
    for old in statements:
        declared = ontology.properties.get(old.property or "")
        is_ahead = old.valid_to not in (None, UNKNOWN) and date and period(old.valid_to or "").first > date.last
        is_bare_ending = old.valid_to and not old.from_words and not is_ahead
        if declared and is_bare_ending and any(_succeeds(new, old, declared) for new in statements):
            detail = f"{old.subject.name}, {old.property}: the text gives it only as what another takes over from."
            drops.append(Dropped(reason="replaced", detail=detail, quote=old.quote))
        else:
            kept.append(old)
    return kept, drops


def _succeeds(new: ReadStatement, old: ReadStatement, declared: Property) -> bool:
    is_rival = (declared.functional and new.subject.name == old.subject.name) or (
        declared.inverse_functional and new.object and old.object and new.object.name == old.object.name
    )
    meets = old.to_words == new.from_words and (old.to_words or old.quote == new.quote)
    return bool(new is not old and new.property == old.property and is_rival and meets and new.valid_to != old.valid_to)


def _joined(one: ReadStatement, other: ReadStatement, text: str) -> ReadStatement | None:
    if (
        len({each.from_words for each in (one, other)} - {""}) > 1
        or len({each.to_words for each in (one, other)} - {""}) > 1
    ):
        return None
    starts = one if one.from_words else other
    ends = max(one, other, key=lambda each: (bool(each.to_words), bool(each.valid_to)))
    start, end = starts.valid_from, ends.valid_to
    if start and end and end != UNKNOWN and period(end).last < period(start).first:
        return None
    if end == UNKNOWN and starts is not ends and starts is other and start:
        # "Once worked here, and returns in May" is two spells.
        return None
    telling = [each for each, tells in ((starts, starts.from_words), (ends, ends.to_words or end)) if tells] or [one]
    first = min(each.quote_start or 0 for each in telling)
    last = max((each.quote_start or 0) + len(each.quote) for each in telling)
    if last - first > _LONGEST_QUOTE and len({id(each) for each in telling}) > 1:
        return None
    is_dated = start or end
    return one.model_copy(
        update={
            "valid_from": start,
            "from_words": starts.from_words,
            "valid_to": end,
            "to_words": ends.to_words,
            "temporary": one.temporary or other.temporary,
            "confidence": min(each.confidence for each in telling)
            if is_dated
            else max(one.confidence, other.confidence),
            "quote": text[first:last],
            "quote_start": first,
        }
    )
