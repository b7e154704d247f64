"""Reads stored statements and actions as the timeline's inputs."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, NamedTuple, Protocol

from kb.ledger.sql import SOURCES, STATEMENT_COUNTS, actions_naming, array, by_id
from kb.ledger.timeline.claims import OPEN, Claim, Correction, Decisions
from kb.models import Rule, Version
from kb.models.spelled import planned_once
from kb.names import fold
from kb.ontology.schema import Ontology
from kb.periods import optional_end, optional_period
from kb.quotes import squeeze, still_stands
from kb.timewords import resolve
from kb.values import typed

_STATEMENTS = """
    SELECT id, claim, property, subject_id, object_id, value, unit, valid_from, valid_to, value_words, from_words,
        to_words, anchor, temporary, confidence, quote, action_id, version_id, rule_id
    FROM {} s
"""
_SOURCES = f"""
    SELECT s.action_id, s.version_id, s.rule_id, a.at, v.document_id, coalesce(v.name, ''), coalesce(v.date, ''),
        d.key, d.current_id, (SELECT kind FROM kb_rule WHERE id = s.rule_id)
    FROM unnest(%s::bigint[], %s::bigint[], %s::bigint[]) s(action_id, version_id, rule_id) {SOURCES}
    LEFT JOIN LATERAL (SELECT key, current_id FROM kb_document WHERE id = v.document_id OFFSET 0) d ON true
    WHERE {{}}
"""
_ALIASES = f"SELECT id, class_key, folded, key FROM {by_id('kb_alias')} alias"
_DECIDED = f"""
    SELECT DISTINCT ON (id) id, kind, at, claims, arguments::json
    FROM (SELECT %s::bigint[] keys) asked, LATERAL {actions_naming("claims", "asked.keys")} action WHERE base_id = %s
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
    rule: int | None
    rule_kind: str | None
    # Class, folded name and key.
    subject_alias: tuple[str, ...]
    object_alias: tuple[str, ...] | None


class Entities(Protocol):
    def entity(self, alias: int | None, document: int | None) -> int | None: ...


def load_said(source: str, params: list[Any], *, only_counting: bool = True) -> list[Said]:
    """`source` is a subquery on the statement table."""
    statements = planned_once(_STATEMENTS.format(source), params)
    if not statements:
        return []
    # Statements share their sources and aliases, so each of those is fetched once.
    origins = [array(column) for column in zip(*{row[-3:] for row in statements}, strict=True)]
    sources = {
        (action, version, rule): (at, version, document, name, date, current and [key, str(current)], rule, kind)
        for action, version, rule, at, document, name, date, key, current, kind in planned_once(
            _SOURCES.format(STATEMENT_COUNTS if only_counting else "true"), origins
        )
    }
    statements = [row for row in statements if row[-3:] in sources]
    ends = {end for row in statements for end in row[3:5] if end}
    aliases = {row[0]: row[1:] for row in planned_once(_ALIASES, [array(ends)])} if ends else {}
    return [Said._make((*row[:-3], *sources[row[-3:]], aliases[row[3]], aliases.get(row[4]))) for row in statements]


def as_claims(said: Iterable[Said], directory: Entities, ontology: Ontology) -> dict[str, list[Claim]]:
    """By property. A claim that several versions repeat is one claim, as old as the first that has a date."""
    repeats: dict[tuple[int | None, ...], list[Said]] = defaultdict(list)
    for one in said:
        if one.property in ontology.properties:
            repeats[one.claim, one.subject, one.object, one.rule].append(one)
    texts: dict[int, str] = {}
    claims: dict[str, list[Claim]] = defaultdict(list)
    for versions in repeats.values():
        if len(versions) > 1:
            versions.sort(key=lambda one: (one.version or 0, one.id))
        claims[versions[-1].property].append(_claim(versions, directory, ontology, texts))
    return claims


def _claim(versions: list[Said], directory: Entities, ontology: Ontology, texts: dict[int, str]) -> Claim:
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
    return decisions_in(planned_once(_DECIDED, [array(keys), base_id]) if keys else ())


def decisions_in(actions: Iterable[tuple[int, str, datetime, Any, Any]]) -> Decisions:
    """Each is an active action's id, kind, moment, claims and arguments."""
    decisions = Decisions()
    for action, kind, at, claims, named in actions:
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
