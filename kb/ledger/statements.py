"""Checks drafts and stores them as statements."""

from collections import Counter
from collections.abc import Iterable, Sequence
from hashlib import blake2b
from typing import Any

from kb.errors import Invalid
from kb.ledger.changes import Touch
from kb.ledger.drafts import MentionDraft, ReadStatement, StatementDraft
from kb.ledger.write import Write
from kb.models import Alias, OtherName, Statement, Version
from kb.names import fold
from kb.ontology.schema import Ontology
from kb.quotes import locate
from kb.values import canonical

AliasKey = tuple[str, str, str]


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
    aliases = _aliases(write.base.id, mentions)
    statements, near = [], 0
    for index, (draft, claim) in enumerate(zip(drafts, _claim_keys(write, version, drafts), strict=True)):
        columns: dict[str, Any] = {}
        if isinstance(draft, ReadStatement):
            columns = draft.model_dump(include={"value_words", "from_words", "to_words"})
            near = draft.quote_start or 0
        if version:
            span = locate(draft.quote, version.text, near)
            if span is None:
                raise Invalid("it does not occur in the document's text", where.format(index) + ".quote")
            near = span[0]
            columns |= {"quote": version.text[span[0] : span[1]], "quote_start": span[0], "quote_end": span[1]}
        statements.append(
            Statement(
                base_id=write.base.id,
                action_id=write.action.id,
                version_id=version and version.id,
                claim=claim,
                subject_id=aliases[_alias_key(draft.subject)],
                property=draft.property or "",
                phrase=draft.phrase,
                object_id=draft.object and aliases[_alias_key(draft.object)],
                value="" if draft.object else " ".join((draft.value or "").split()),
                unit=draft.unit or "",
                valid_from=draft.valid_from or "",
                valid_to=draft.valid_to or "",
                anchor=version.date if version else "",
                temporary=draft.temporary,
                confidence=draft.confidence,
                **({"quote": draft.quote} | columns),
            )
        )
    Statement.objects.bulk_create(statements, batch_size=2000)
    other_names = {(aliases[_alias_key(m)], fold(name)): name for m in mentions for name in m.other_names}
    OtherName.objects.bulk_create(
        OtherName(alias_id=alias, action=write.action, version=version, name=name, folded=folded)
        for (alias, folded), name in other_names.items()
    )
    document = version.document_id if version else None
    write.changes.add(Touch(row.property, row.subject_id, row.object_id, document) for row in statements)


def requote(write: Write, statement: Statement, version: Version, span: tuple[int, int]) -> None:
    """The same claim, on other words from a later version."""
    assert write.action
    statement.pk, statement.action, statement.version = None, write.action, version
    statement.quote_start, statement.quote_end = span
    statement.quote = version.text[span[0] : span[1]]
    statement.save(force_insert=True)


def _alias_key(mention: MentionDraft) -> AliasKey:
    return fold(mention.name), mention.class_key, fold(mention.key or "")


def _aliases(base_id: int, mentions: Iterable[MentionDraft]) -> dict[AliasKey, int]:
    spellings: dict[AliasKey, str] = {}
    for mention in mentions:
        spellings.setdefault(_alias_key(mention), mention.name)
    known = Alias.objects.filter(base_id=base_id, folded__in={key[0] for key in spellings}, split_off=False)
    ids = {row[1:]: row[0] for row in known.values_list("id", "folded", "class_key", "key")}
    created = Alias.objects.bulk_create(
        Alias(base_id=base_id, name=name, folded=key[0], class_key=key[1], key=key[2])
        for key, name in spellings.items()
        if key not in ids
    )
    return ids | {(alias.folded, alias.class_key, alias.key): alias.id for alias in created}


def _claim_keys(write: Write, version: Version | None, drafts: Sequence[StatementDraft]) -> list[int]:
    """Dates and classes are left out, so that a key survives a second reading that sees them differently."""
    assert write.action
    # What somebody asserts is their own claim, untouched by a retraction of the document's.
    source = ("document", version.document_id) if version and write.action.kind != "assert" else write.action.id
    keys, seen = [0] * len(drafts), Counter[Any]()
    for index, draft in sorted(enumerate(drafts), key=lambda item: (item[1].valid_from or "", item[1].valid_to or "")):
        ends = [(fold(end.name), fold(end.key or "")) for end in (draft.subject, draft.object) if end]
        words = (
            source,
            *ends,
            draft.property or fold(draft.phrase),
            _compared(draft, write.ontology),
            fold(draft.quote),
        )
        # One sentence can say the same thing of two periods: they are numbered.
        digest = blake2b(ascii((words, seen[words])).encode(), digest_size=8).digest()
        keys[index] = int.from_bytes(digest, signed=True)
        seen[words] += 1
    return keys


def _compared(draft: StatementDraft, ontology: Ontology) -> str:
    declared = ontology.properties.get(draft.property or "")
    try:
        return fold(canonical(draft.value or "", declared and declared.datatype))
    except ValueError:
        return fold(draft.value or "")
