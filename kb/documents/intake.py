"""The two doors through which documents enter a base. Every interface uses them."""

from pathlib import PurePath
from typing import cast

from django.core.files.base import ContentFile

from kb.documents.blocks import text_of
from kb.documents.dating import own_date
from kb.documents.formats import SHEET_SUFFIXES, read_blocks, suffix_of
from kb.documents.formats.text import text_blocks
from kb.documents.imports import import_facts
from kb.documents.limits import MAX_CHARACTERS, MAX_FILE_BYTES, check_count, check_size
from kb.documents.versions import Posted, post_document
from kb.errors import Invalid
from kb.inputs import parse
from kb.ledger.bulk import collecting_seldom
from kb.ledger.drafts import DocumentDraft
from kb.ledger.write import Actor
from kb.models import Base, Document
from kb.ontology.store import ontology_of
from kb.timewords import DateOrder

__all__ = ["MAX_FILE_BYTES", "add_file", "add_text"]


@collecting_seldom()
def add_file(
    base: Base,
    actor: Actor,
    name: str,
    data: bytes,
    *,
    key: str | None = None,
    date: str | None = None,
    replace: bool = True,
) -> Posted:
    """Reads the file as the format that its name gives, and keeps it as the version's original."""
    check_size(len(data))
    draft = parse(DocumentDraft, {"name": name, "text": "", "key": key or None, "date": date or None})
    blocks = read_blocks(draft.name, data)
    original = ContentFile(data, PurePath(draft.name).name)
    if suffix_of(draft.name) in SHEET_SUFFIXES and (facts := import_facts(blocks, ontology_of(base), _order(base))):
        del blocks  # The write needs their memory.
        return post_document(base, actor, draft.model_copy(update=facts._asdict()), original, replace=replace)
    return _post_prose(base, actor, draft, text_of(blocks), original, replace)


def add_text(base: Base, actor: Actor, draft: DocumentDraft, *, replace: bool = True) -> Posted:
    """Text reads as it would in a file. With ready statements it is stored as it is, since they quote it."""
    check_count(len(draft.text), MAX_CHARACTERS, "characters of text")
    if draft.statements is not None:
        return post_document(base, actor, draft, replace=replace)
    text = text_of(text_blocks(draft.text))
    original = None if text == draft.text.strip() else ContentFile(draft.text.encode(), "text.txt")
    return _post_prose(base, actor, draft, text, original, replace)


def _post_prose(
    base: Base, actor: Actor, draft: DocumentDraft, text: str, original: "ContentFile[bytes] | None", replace: bool
) -> Posted:
    if not text:
        raise Invalid("The document has no text.")
    # The same text again keeps the date that a person gave it.
    same = Document.objects.filter(base=base, key=draft.key or draft.name, current__counts=True, current__text=text)
    found = draft.date or (None if same.exclude(current__date="").exists() else own_date(text, _order(base)))
    dated = draft.model_copy(update={"text": text, "date": str(found) if found else None})
    return post_document(base, actor, dated, original, replace=replace)


def _order(base: Base) -> DateOrder:
    return cast(DateOrder, base.date_order)
