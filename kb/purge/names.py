"""Erases the names that only a document gave. An entity that others mention too keeps its past, under their name."""

from collections import defaultdict
from typing import Any

from django.db.models import Exists, F, Min, OuterRef, Q

from kb.models import Action, Alias, Identity, OtherName, Statement
from kb.purge.erasure import Erasure, update
from kb.purge.plan import with_reverts
from kb.purge.words import BLANK, spelling_in

_NAME = ("name", "folded", "key", "split_off")


def erase(erasure: Erasure) -> None:
    plan = erasure.plan
    orphans = Alias.objects.in_bulk(plan.orphans)
    erasure.words.add(text for alias in orphans.values() for text in (alias.name, alias.key))
    _erase_other_names(erasure)
    _respell(erasure)
    orphans |= _borrowers(erasure, orphans)
    judged = _erase_judgements(erasure, set(orphans))
    heirs = _heirs(erasure, orphans)
    for alias in orphans.values():
        heir = heirs.get(alias.id)
        # No mention joins a split-off alias by name, so it stands in for the past alone.
        alias.name, alias.folded = (heir.name, heir.folded) if heir else (BLANK, "")
        alias.key, alias.split_off = "", True
    _rename([alias for alias in orphans.values() if alias.id in heirs or alias.id in judged])
    erasure.delete(Alias.objects.filter(id__in=orphans.keys() - heirs.keys() - judged))
    erasure.unnamed.update(orphans)


def _rename(aliases: list[Alias]) -> None:
    update(Alias, [{column: getattr(alias, column) for column in ("id", *_NAME)} for alias in aliases])
    by_id = {alias.id: alias for alias in aliases}
    links = Identity.objects.filter(alias__in=by_id, own_name=True).values_list("id", "alias")
    update(Identity, [{"id": link, "name": by_id[alias].name, "folded": by_id[alias].folded} for link, alias in links])


def _erase_other_names(erasure: Erasure) -> None:
    plan = erasure.plan
    # Each came with an action that is erased.
    own = OtherName.objects.filter(action__in=plan.actions)
    given = set(own.values_list("alias", "folded"))
    erasure.delete(own)
    erasure.words.add(folded for _, folded in given)
    left = OtherName.objects.filter(alias__in={alias for alias, _ in given}).order_by("-id")
    kept = {(alias, folded): name for alias, folded, name in left.values_list("alias", "folded", "name")}
    links = Identity.objects.filter(base=plan.base, folded__in={folded for _, folded in given}, own_name=False)
    found = [row for row in links.values_list("id", "alias", "folded") if row[1:] in given]
    erasure.delete(Identity.objects.filter(id__in=[row[0] for row in found if row[1:] not in kept]))
    update(Identity, [{"id": row[0], "name": kept[row[1:]]} for row in found if row[1:] in kept])
    erasure.renamed.update(alias for alias, _ in given - kept.keys() if alias not in plan.orphans)


def _respell(erasure: Erasure) -> None:
    """A name that it was the first to give is known since, and spelled as in, the next source that did."""
    plan = erasure.plan
    shared, own = plan.mentioned - plan.orphans, Q(id__in=plan.statements)
    firsts: dict[int, list[tuple[int, bool]]] = defaultdict(list)
    for end in ("subject", "object"):
        for is_own, source in ((True, own), (False, ~own)):
            statements = Statement.objects.filter(source, **{f"{end}__in": shared})
            for alias, first in statements.values_list(end).annotate(Min("id")):
                firsts[alias].append((first, is_own))
    following = {
        alias: others[0]
        for alias, found in firsts.items()
        if min(found)[1] and (others := sorted(first for first, is_own in found if not is_own))
    }
    sources = Statement.objects.filter(id__in=following.values()).values_list("id", "quote", "action__at")
    said = {statement: (quote, at) for statement, quote, at in sources}
    respelled = []
    for alias in Alias.objects.filter(id__in=following):
        if (name := spelling_in(said[following[alias.id]][0], alias.folded)) and name != alias.name:
            alias.name = name
            respelled.append(alias)
    _rename(respelled)
    erasure.renamed.update(alias.id for alias in respelled)

    # One that gave its id to others' entity must be there for as long as they were.
    members = Identity.objects.filter(entity=OuterRef("alias")).exclude(alias=F("entity"))
    early, late = [], []
    for link in Identity.objects.filter(~Exists(members), alias__in=following):
        known = said[following[link.alias_id]][1]
        if link.recorded_to and link.recorded_to <= known:
            early.append(link.id)
        elif link.recorded_from < known:
            late.append({"id": link.id, "recorded_from": known})
    erasure.delete(Identity.objects.filter(id__in=early))
    update(Identity, late)


def _borrowers(erasure: Erasure, orphans: dict[int, Alias]) -> dict[int, Alias]:
    """Splits and earlier purges make aliases with another's name. Renames those in use, and returns the others."""
    base, document = erasure.base, erasure.plan.document.id
    names = {alias.folded for alias in orphans.values()}
    borrowers = {alias.id: alias for alias in Alias.objects.filter(base=base, folded__in=names, split_off=True)}
    splits = list(base.actions.filter(kind="split").order_by("id").values_list("id", "arguments"))
    named = {found for _, split in splits for found in split["documents"]} - {document}
    documents = set(base.documents.filter(id__in=named).values_list("id", flat=True))
    unused = set()
    for action, split in splits:
        into = split["into"]
        if document in split["documents"]:
            erasure.tainted.add(action)
        elif into not in borrowers:
            continue
        lenders = [
            alias for alias in split["entity"] if not (alias in orphans or alias in unused or alias in borrowers)
        ]
        lender = Alias.objects.filter(id__in=lenders).exclude(folded="").order_by("split_off", "id").first()
        if not lender or documents.isdisjoint(split["documents"]):
            unused.add(into)
        elif alias := borrowers.pop(into, None):
            alias.name, alias.folded = lender.name, lender.folded
            _rename([alias])
            erasure.renamed.add(into)
    return borrowers | Alias.objects.in_bulk(unused)


def _erase_judgements(erasure: Erasure, orphans: set[int]) -> set[int]:
    """Returns the orphans that judgements still name: two entities that were merged through one stay merged."""
    judgements = list(erasure.base.actions.filter(aliases__overlap=list(orphans)))
    named = [alias for action in judgements for alias in action.aliases or ()]

    def is_void(action: Action) -> bool:
        into = action.arguments["into"] if action.kind == "split" else None
        return into in orphans and named.count(into) == 1

    waiting = {action.id: set(action.aliases or ()) for action in judgements if not is_void(action)}
    kept: set[int] = set()
    while staying := [action for action, aliases in waiting.items() if aliases - orphans or aliases & kept]:
        erasure.tainted.update(staying)
        kept.update(*(waiting.pop(action) for action in staying))
    erasure.plan.actions |= with_reverts({*waiting, *(action.id for action in judgements if is_void(action))})
    return kept & orphans


def _heirs(erasure: Erasure, orphans: dict[int, Alias]) -> dict[int, Alias]:
    """For each orphan that was the entity of a surviving alias, the latest such alias. Its other links are erased."""
    members: dict[int, list[Identity]] = defaultdict(list)
    found = Identity.objects.filter(entity__in=orphans, own_name=True).exclude(alias__in=orphans)
    for link in found.select_related("alias").order_by("id"):
        members[link.entity_id].append(link)
    kept: list[dict[str, Any]] = []
    for link in Identity.objects.filter(alias__in=members, entity=F("alias"), own_name=True):
        assert link.recorded_to, "nothing mentions it any more"
        spans = [(member.recorded_from, member.recorded_to or erasure.at) for member in members[link.alias_id]]
        if spans := [(start, end) for start, end in spans if start < link.recorded_to and link.recorded_from < end]:
            start, end = min(start for start, _ in spans), max(end for _, end in spans)
            stamps = {"recorded_from": max(start, link.recorded_from), "recorded_to": min(end, link.recorded_to)}
            kept.append({"id": link.id} | stamps)
    update(Identity, kept)
    erasure.delete(Identity.objects.filter(alias__in=orphans).exclude(id__in=[link["id"] for link in kept]))
    return {orphan: links[-1].alias for orphan, links in members.items()}
