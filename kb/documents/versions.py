"""Posting a document's versions, and landing what was read in them."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePath
from typing import Any, NamedTuple

from django.core.files import File

from kb.documents.originals import kept_last
from kb.errors import Changed, Forbidden, Invalid
from kb.ledger.actions.on_documents import append_redating
from kb.ledger.drafts import DocumentDraft, ReadStatement, StatementDraft
from kb.ledger.statements import check_statement, store_statements
from kb.ledger.write import Actor, Write, writing
from kb.messages import send_on_commit
from kb.models import Action, Base, Document, Reading, Scope, Version
from kb.names import fold

READER = Actor(agent="reader")


class Posted(NamedTuple):
    document: Document
    version: Version
    # None when nothing changed.
    action: Action | None
    # False when it replaced, redated or repeated a version that counted.
    is_new: bool = False


class NameTaken(Changed):
    def __init__(self, document: Document) -> None:
        super().__init__(f"The base has another document named {document.version.name}.")
        self.document = document


def free_name(base: Base, name: str) -> str:
    """For a second document of that name: `minutes (2).pdf`."""
    suffix = PurePath(name).suffix if PurePath(name).suffix[1:].isalpha() else ""
    stem = name.removesuffix(suffix)
    taken = set(base.documents.filter(key__startswith=f"{stem} (").values_list("key", flat=True))
    return next(free for number in itertools.count(2) if (free := f"{stem} ({number}){suffix}") not in taken)


def post_document(
    base: Base, actor: Actor, draft: DocumentDraft, original: "File[Any] | None" = None, *, replace: bool = True
) -> Posted:
    """Without `replace`, what would be a new version raises NameTaken."""
    if not draft.text.strip():
        raise Invalid("the document has no text", "text")
    if draft.statements is not None and actor.scope < Scope.FULL:
        raise Forbidden("Ready statements would become facts with nobody's nod, so they need a full token.")
    with kept_last(original) as original_name, writing(base, actor) as write:
        for index, statement in enumerate(draft.statements or ()):
            check_statement(statement, write.ontology, f"statements[{index}]")
        key = draft.key or draft.name
        document = Document.objects.filter(base=base, key=key).select_related("current").first()
        previous = document.version if document and document.version.counts else None
        is_same = previous and previous.text == draft.text and not _says_more(previous, draft.statements or ())
        if document and previous and is_same and (draft.date or "") in ("", previous.date, previous.posted_date):
            return Posted(document, previous, None)
        if document and actor.scope < Scope.FULL:
            raise Forbidden(
                f"This base has a document called {key!r}. Only a full token replaces it: use another name."
            )
        if document and previous and is_same and draft.date:
            append_redating(write, document, draft.date)
            previous.date = draft.date
            assert write.action
            write.touch(write.action)
            return Posted(document, previous, write.action)

        if document and previous and not replace:
            raise NameTaken(document)
        is_first = document is None
        document = document or Document.objects.create(base=base, key=key)
        version = _add_version(write, document, draft, previous, original_name())
        if not is_first:
            write.touch(version.action)
        return Posted(document, version, version.action, is_new=previous is None)


def _says_more(version: Version, drafts: Sequence[StatementDraft]) -> bool:
    """Statements sent with an unchanged text are not dropped in silence: they make a new version."""
    if not drafts:
        return False
    ends = (f"{end}__{part}" for end in ("subject", "object") for part in ("folded", "class_key", "key"))
    fields = ("property", "phrase", "value", "unit", "valid_from", "valid_to", "temporary", "confidence")

    def comparable(row: Iterable[Any]) -> tuple[str, ...]:
        return tuple(fold(cell) if isinstance(cell, str) else cell or "" for cell in row)

    def cells(draft: StatementDraft) -> Iterator[Any]:
        for end in (draft.subject, draft.object):
            yield from (end.name, end.class_key, end.key) if end else (None,) * 3
        yield from (getattr(draft, field) for field in fields)

    known = set(map(comparable, version.statements.values_list(*ends, *fields)))
    return any(comparable(cells(draft)) not in known for draft in drafts)


def _add_version(
    write: Write, document: Document, draft: DocumentDraft, previous: Version | None, original: str
) -> Version:
    summary = f"Added a new version of {draft.name}" if previous else f"Added {draft.name}"
    date = draft.date or (previous.date if previous else "")
    version = Version.objects.create(
        document=document,
        action=write.log("add_document", summary, document=document),
        name=draft.name,
        text=draft.text,
        posted_date=date,
        date=date,
        ready=draft.statements is not None,
        original=original,
    )
    document.current = version
    document.save(update_fields=["current"])
    if draft.statements is None:
        Reading.objects.create(base=write.base, version=version)
        send_for_reading()
    else:
        store_statements(write, version, draft.statements, "statements[{}]")
        send_on_commit("kb.follow_up")
    return version


def send_for_reading() -> None:
    send_on_commit("kb.read")


def record_reading(version: Version, statements: Sequence[ReadStatement]) -> Action:
    """`version.date` must be the date that the statements' time words were resolved against."""
    count = f"{len(statements)} statement{'' if len(statements) == 1 else 's'}"
    with writing(version.document.base, READER) as write:
        action = write.log("read_document", f"Read {count} in {version.name}", document=version.document)
        store_statements(write, version, statements, "statements[{}]")
        send_on_commit("kb.follow_up")
    return action


def reading_of(version: Version) -> Reading | None:
    return None if version.ready else version.reading


def state_of(document: Document) -> str:
    if not document.version.counts:
        return "deleted"
    reading = reading_of(document.version)
    return reading.state if reading else "done"
