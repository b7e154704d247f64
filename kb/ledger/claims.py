"""Reads stored statements and actions as the timeline's inputs."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, NamedTuple

from kb.ledger.entities import Directory
from kb.ledger.sql import SOURCES, STATEMENT_COUNTS, rows
from kb.ledger.timeline.claims import OPEN, Claim, Correction, Decisions
from kb.models import Rule, Version
from kb.names import fold
from kb.ontology.schema import Ontology
from kb.periods import optional_end, optional_period
from kb.quotes import squeeze, still_stands
from kb.timewords import resolve
from kb.values import typed

_SAID = f"""
    SELECT s.id, s.claim, s.property, s.subject_id, s.object_id, s.value, s.unit, s.valid_from, s.valid_to,
        s.value_words, s.from_words, s.to_words, s.anchor, s.temporary, s.confidence, s.quote, a.at,
        s.version_id, v.document_id, coalesce(v.name, ''), coalesce(v.date, ''),
        (SELECT ARRAY[key, current_id::text] FROM kb_document WHERE id = v.document_id),
        (SELECT ARRAY[class_key, folded, key] FROM kb_alias WHERE id = s.subject_id),
        (SELECT ARRAY[class_key, folded, key] FROM kb_alias WHERE id = s.object_id),
        s.rule_id, (SELECT kind FROM kb_rule WHERE id = s.rule_id)
    FROM {{}} s {SOURCES} WHERE {STATEMENT_COUNTS}
"""
_DECIDED = """
    SELECT id, kind, at, claims, arguments::json FROM kb_action
    WHERE claims && %s::bigint[] AND active AND base_id = %s
"""


class Said(NamedTuple):
    """A statement that counts, with what the timeline needs of its document and its mentions."""

    id: int
    claim: int
    property: str
    subject: int
    object: int | None
    value: str
    unit: str
    valid_from: str
    valid_to: str
    value_words: str
    from_words: str
    to_words: str
    anchor: str
    temporary: bool
    confidence: float
    quote: str
    recorded: datetime
    version: int | None
    document: int | None
    document_name: str
    date: str
    key_and_current_version: list[str] | None
    subject_alias: list[str]
    object_alias: list[str] | None
    rule: int | None
    rule_kind: str | None


def load_said(source: str, params: list[Any]) -> list[Said]:
    """`source` is a subquery on the statement table."""
    return [Said(*row) for row in rows(_SAID.format(source), params)]


def as_claims(said: Iterable[Said], directory: Directory, ontology: Ontology) -> dict[str, list[Claim]]:
    """By property. A claim that several versions repeat is one claim, as old as the first that has a date."""
    repeats: dict[tuple[int | None, ...], list[Said]] = defaultdict(list)
    for one in said:
        if one.property in ontology.properties:
            repeats[one.claim, one.subject, one.object, one.rule].append(one)
    texts: dict[int, str] = {}
    claims: dict[str, list[Claim]] = defaultdict(list)
    for versions in repeats.values():
        versions.sort(key=lambda one: (one.version or 0, one.id))
        claims[versions[-1].property].append(_claim(versions, directory, ontology, texts))
    return claims


def _claim(versions: list[Said], directory: Directory, ontology: Ontology, texts: dict[int, str]) -> Claim:
    said = versions[-1]
    declared = ontology.properties[said.property]
    subject, target = directory.entity(said.subject, said.document), directory.entity(said.object, said.document)
    assert subject, "a statement that counts keeps its mentions in some entity"
    flags = set()
    if not ontology.fits(said.subject_alias[0], declared.domain):
        flags.add("domain")
    value = unit = ""
    if said.object_alias:
        if declared.datatype or not ontology.fits(said.object_alias[0], declared.range):
            flags.add("range")
    else:
        value = _redated(said, said.value, said.value_words) if declared.datatype == "date" else said.value
        try:
            value, unit = typed(value, declared.datatype, optional_period(said.date))
        except ValueError:
            flags.add({"date": "no_date", "number": "no_number"}.get(declared.datatype or "", "range"))
        unit = unit or said.unit or declared.unit or ""
        if not declared.datatype:
            flags.add("range")
    key = said.key_and_current_version[0] if said.key_and_current_version else ""
    ends = (*said.subject_alias, *(said.object_alias or (value, unit, "")))
    return Claim(
        statement=said.id,
        key=said.claim,
        subject=subject,
        target=target or (fold(value), fold(unit)),
        recorded=versions[0].recorded.astimezone(UTC).date(),
        dated=optional_period(next((one.date for one in versions if one.date), None)),
        dropped_by=_dropped_by(said, texts),
        tiebreak=(said.document_name, said.quote, key, *ends, said.valid_from, said.valid_to, f"{said.confidence}"),
        value=value,
        unit=unit,
        start=optional_period(_redated(said, said.valid_from, said.from_words)),
        end=optional_end(_redated(said, said.valid_to, said.to_words)),
        document=said.document,
        version=said.version or 0,
        confidence=said.confidence,
        temporary=said.temporary,
        implied=said.rule_kind not in (None, Rule.Kind.BINDING),
        flags=frozenset(flags),
    )


def _redated(said: Said, stored: str, words: str) -> str:
    """Words such as "last month" move with the document's date, when a person corrects that."""
    if words and said.date != said.anchor:
        with suppress(ValueError):
            before = resolve(words, optional_period(said.anchor))
            if before is None or before.text == stored:
                return str(resolve(words, optional_period(said.date)) or stored)
    return stored


def _dropped_by(said: Said, texts: dict[int, str]) -> int | None:
    current = int(said.key_and_current_version[1]) if said.key_and_current_version else None
    if current is None or current == said.version:
        return None
    if current not in texts:
        texts[current] = squeeze(Version.objects.values_list("text", flat=True).get(id=current))
    return None if still_stands(squeeze(said.quote), texts[current]) else current


def load_decisions(base_id: int, keys: Collection[int]) -> Decisions:
    decisions = Decisions()
    for action, kind, at, claims, named in rows(_DECIDED, [list(keys), base_id]) if keys else ():
        if kind in ("reject", "reject_new", "assert"):
            decisions.rejected.update(claims)
        elif kind == "confirm":
            for key in claims:
                decisions.confirmed.setdefault(key, set()).update(named["versions"])
        elif kind == "keep_both":
            decisions.kept_both.append((frozenset(named["old"]), frozenset(named["new"])))
        else:
            start, end = optional_period(named.get("valid_from")), named.get("valid_to")
            decisions.corrections.append(
                Correction(
                    action,
                    frozenset(claims),
                    start,
                    OPEN if end == OPEN else optional_end(end),
                    at.astimezone(UTC).date(),
                )
            )
    return decisions
