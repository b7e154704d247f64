"""Which actions are active, and which versions of a document count."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from kb.models import Action, Document, Version

DOCUMENT_KINDS = ("add_document", "delete_document", "redate_document")


class Standing(NamedTuple):
    counts: bool
    date: str


def switched_off(reverts: Iterable[tuple[int, int]]) -> set[int]:
    """The actions that an active revert names, given each revert as (its id, its target)."""
    off: set[int] = set()
    # A revert is younger than its target, so its own state is known by the time it is met.
    for revert, target in sorted(reverts, reverse=True):
        if revert not in off:
            off.add(target)
    return off


def standings(versions: Sequence[Version], active: Sequence[Action]) -> tuple[dict[int, Standing], int]:
    """Each version's standing and the current one's id. Both lists are of one document, oldest first."""
    added = {action.id for action in active if action.kind == "add_document"}
    deleted_at = max((action.id for action in active if action.kind == "delete_document"), default=0)
    dates = {
        version: action.arguments["date"]
        for action in active
        if action.kind == "redate_document"
        for version in action.arguments["versions"]
    }
    found = {
        version.id: Standing(
            version.action_id in added and version.action_id > deleted_at, dates.get(version.id, version.posted_date)
        )
        for version in versions
    }
    return found, max((version for version in found if found[version].counts), default=versions[-1].id)


def refresh_document(document_id: int) -> None:
    versions = list(Version.objects.filter(document_id=document_id).defer("text").order_by("id"))
    active = Action.objects.filter(document_id=document_id, kind__in=DOCUMENT_KINDS, active=True).order_by("id")
    found, current = standings(versions, list(active))
    for version in versions:
        if (version.counts, version.date) != found[version.id]:
            Version.objects.filter(id=version.id).update(**found[version.id]._asdict())
    Document.objects.filter(id=document_id).update(current_id=current)
