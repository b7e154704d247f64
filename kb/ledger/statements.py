"""Checks drafts and stores them as statements."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import count, filterfalse, groupby
from operator import itemgetter
from typing import Any

from django.db.models import QuerySet
from pydantic_core import to_json

from kb.errors import Invalid
from kb.inputs import MAX_NAME
from kb.ledger.changes import Touch
from kb.ledger.drafts import MentionDraft, ReadStatement, StatementDraft
from kb.ledger.rules import apply_rules, claim_key
from kb.ledger.sql import insert
from kb.ledger.write import Write
from kb.models import Alias, OtherName, Signature, Statement, Version
from kb.models.spelled import planned_once, spelled_once
from kb.names import fold
from kb.ontology.schema import Ontology
from kb.quotes import locate, squeeze
from kb.values import canonical

AliasKey = tuple[str, str, str]
_NUMBERS = 0xFFF
_KEYED_BY = ("claim", "valid_from", "valid_to", "value")
_KNOWN_ALIASES = """
    SELECT id, folded, class_key, key FROM json_array_elements_text(%s) wanted,
        LATERAL (SELECT * FROM kb_alias WHERE base_id = %s AND folded = wanted AND NOT split_off OFFSET 0) alias
"""


def check_statement(draft: StatementDraft, ontology: Ontology, where: str) -> None:
    """For pushed statements, whose sender can mend them. The reader has checks of its own."""
    for end, mention in (("subject", draft.subject), ("object", draft.object)):
        if mention and mention.class_key not in ontology.classes:
            raise Invalid(f"the class {mention.class_key!r} is not declared", f"{where}.{end}.class")
    if draft.property is None:
        return
    declared = ontology.properties.get(draft.property)
    if declared is None:
        raise Invalid(f"the property {draft.property!r} is not declared", f"{where}.property")
    if bool(declared.datatype) == bool(draft.object):
        raise Invalid(f"{declared.key} takes {'a value' if declared.datatype else 'an object'}", where)
    if draft.value and not draft.object:
        try:
            canonical(draft.value, declared.datatype)
        except ValueError as error:
            raise Invalid(str(error), f"{where}.value") from None


def store_statements(write: Write, version: Version | None, drafts: Sequence[StatementDraft], where: str) -> None:
    """Under the write's action. `where` words the place of a fault, with `{}` for the draft's index."""
    assert write.action, "log the action first"
    mentions = [mention for draft in drafts for mention in (draft.subject, draft.object) if mention]
    aliases, signatures = _aliases(write.base.id, mentions), _signatures(write.base.id, drafts)
    document = version.document_id if version else None

    def row(draft: StatementDraft, claim: int, quote: dict[str, Any]) -> dict[str, Any]:
        subject = aliases[_alias_key(draft.subject)]
        target = aliases[_alias_key(draft.object)] if draft.object else None
        write.changes.add([Touch(draft.property or "", subject, target, document)])
        cells = {
            "subject_id": subject,
            "property": draft.property,
            "phrase": draft.phrase,
            "signature_id": draft.phrase and signatures.get(_shape(draft)),
            "object_id": target,
            "value": "" if draft.object else squeeze(draft.value or ""),
            "unit": draft.unit,
            "valid_from": draft.valid_from,
            "valid_to": draft.valid_to,
            "temporary": draft.temporary,
        }
        if isinstance(draft, ReadStatement):
            cells.update(value_words=draft.value_words, from_words=draft.from_words, to_words=draft.to_words)
        # What is empty takes its column's default.
        return {"claim": claim, "confidence": draft.confidence, **quote} | {k: v for k, v in cells.items() if v}

    statements = map(row, drafts, _claim_keys(write, version, drafts), _quotes(version, drafts, where))
    source = {"action_id": write.action.id, "version_id": version and version.id}
    insert(Statement, statements, base_id=write.base.id, anchor=version.date if version else "", **source)
    other_names = {(aliases[_alias_key(m)], fold(name)): name for m in mentions for name in m.other_names}
    insert(
        OtherName,
        [{"alias_id": alias, "name": name, "folded": folded} for (alias, folded), name in other_names.items()],
        **source,
    )
    if signatures:
        copies = apply_rules(write.action.statements.all(), signatures.values(), write.ontology)
        write.changes.add(Touch(copy.property, copy.subject_id, copy.object_id, document) for copy in copies)


def _quotes(version: Version | None, drafts: Sequence[StatementDraft], where: str) -> Iterator[dict[str, Any]]:
    near = 0
    for index, draft in enumerate(drafts):
        if version is None:
            yield {"quote": draft.quote}
            continue
        span = locate(draft.quote, version.text, draft.quote_start or 0 if isinstance(draft, ReadStatement) else near)
        if span is None:
            raise Invalid("it does not occur in the document's text", where.format(index) + ".quote")
        # Statements mostly come in the text's order, so this keeps a long document linear.
        near, end = span
        yield {"quote": version.text[near:end], "quote_start": near, "quote_end": end}


def requote(write: Write, statement: Statement, version: Version, span: tuple[int, int]) -> None:
    """The same claim, on other words from a later version."""
    assert write.action
    statement.pk, statement.signature, statement.action, statement.version = None, None, write.action, version
    statement.quote_start, statement.quote_end = span
    statement.quote = version.text[span[0] : span[1]]
    statement.save(force_insert=True)


def _alias_key(mention: MentionDraft) -> AliasKey:
    return fold(mention.name), mention.class_key, mention.key or ""


def _aliases(base_id: int, mentions: Iterable[MentionDraft]) -> dict[AliasKey, int]:
    spellings: dict[AliasKey, str] = {}
    for mention in mentions:
        spellings.setdefault(_alias_key(mention), mention.name)
    names = to_json({key[0] for key in spellings}).decode()
    ids = {row[1:]: row[0] for row in planned_once(_KNOWN_ALIASES, [names, base_id])}
    new = [key for key in spellings if key not in ids]
    aliases = ({"name": spellings[key], "folded": key[0], "class_key": key[1], "key": key[2]} for key in new)
    return ids | dict(zip(new, insert(Alias, aliases, base_id=base_id), strict=True))


def alias_for(base_id: int, mention: MentionDraft) -> int:
    return _aliases(base_id, [mention])[_alias_key(mention)]


def _shape(draft: StatementDraft) -> tuple[str, str, str]:
    return fold(draft.phrase)[:MAX_NAME], draft.subject.class_key, draft.object.class_key if draft.object else ""


def _signatures(base_id: int, drafts: Sequence[StatementDraft]) -> dict[tuple[str, str, str], int]:
    shapes = dict.fromkeys(shape for draft in drafts if draft.phrase and (shape := _shape(draft))[0])
    if not shapes:
        return {}
    columns = ("phrase", "subject_class", "object_class")
    known = Signature.objects.filter(base_id=base_id, phrase__in={shape[0] for shape in shapes})
    ids = {row[1:]: row[0] for row in known.values_list("id", *columns)}
    new = [shape for shape in shapes if shape not in ids]
    signatures = [dict(zip(columns, shape, strict=True)) for shape in new]
    return ids | dict(zip(new, insert(Signature, signatures, base_id=base_id), strict=True))


def _claim_keys(write: Write, version: Version | None, drafts: Sequence[StatementDraft]) -> list[int]:
    """A hash of the words, so that a key survives a second reading that sees dates or classes differently.

    One sentence can say the same thing of several periods. The low bits number them, and each keeps its number.
    """
    assert write.action
    # What somebody asserts is their own claim, untouched by a retraction of the document's.
    source = ("document", version.document_id) if version and write.action.kind != "assert" else write.action.id
    details = [(draft.valid_from or "", draft.valid_to or "", fold(draft.value or "")) for draft in drafts]
    stems = [claim_key(source, *_words(draft)) & ~_NUMBERS for draft in drafts]
    wanted = sorted(set(zip(stems, details, strict=True)))

    keys: dict[tuple[int, tuple[str, ...]], int] = {}
    if version:
        latest = {key: (start, end, fold(value)) for key, start, end, value in _earlier(version.document_id)}
        keys = {(key & ~_NUMBERS, detail): key for key, detail in latest.items()}
    taken = {keys[one] for one in wanted if one in keys}
    for stem, alike in groupby((one for one in wanted if one not in keys), itemgetter(0)):
        keys.update(zip(alike, filterfalse(taken.__contains__, count(stem)), strict=False))
    return [keys[one] for one in zip(stems, details, strict=True)]


@spelled_once
def _earlier(document_id: int) -> QuerySet[Statement, tuple[Any, ...]]:
    return Statement.objects.filter(version__document_id=document_id, rule=None).order_by("id").values_list(*_KEYED_BY)


def _words(draft: StatementDraft) -> tuple[Any, ...]:
    ends = [(fold(end.name), end.key) for end in (draft.subject, draft.object) if end]
    value = fold(draft.value or "")
    with suppress(ValueError):
        value = value and canonical(value, "number")
    return ends, draft.property or fold(draft.phrase), value, fold(draft.quote)
