"""The model decides, and these check. None of them reads a document's words as anything but data."""

from collections.abc import Sequence
from typing import cast

from django.utils.translation import gettext as _

from governance.duplicates.wording import CAUTIONS
from governance.governor.items import DATE_FIELDS, Item, Passage, Verdict
from governance.governor.links import share_a_fact
from governance.governor.precedents import Precedent
from governance.governor.rewordings import current_versions
from governance.governor.words import names_target, share_named, written_dates
from governance.models import Decision
from governance.people import decided_claims
from kb.models import Base, Identity
from kb.quotes import locate
from kb.timewords import DateOrder

SURE, SURE_WITH_PRECEDENT = 0.85, 0.75
_FEWEST_WORDS = 2
# The cautions against a merge that other evidence can outweigh.
_OUTWEIGHED = ("extra_word", "legal_forms")


def obstacle(base: Base, item: Item, verdict: Verdict, precedents: Sequence[Precedent]) -> str:
    """Why the verdict may only be proposed, or nothing when it may be applied."""
    if not verdict.kind:
        return _("The model could not tell.")
    bearing = [precedent for precedent in precedents if precedent.bears_on(item)]
    return (
        _bad_date(base, item, verdict)
        or _bad_quote(item, verdict)
        or _against_a_person(base, item, verdict, bearing)
        or _on_names_alone(item, verdict)
        or verdict.caveat
        or _too_unsure(verdict, bearing)
    )


def allowed_dates(base: Base, item: Item) -> set[str]:
    order = cast(DateOrder, base.date_order)
    passages = [passage for fact in item.facts for passage in fact.passages]
    return {
        *(start for fact in item.facts for start in (fact.view["valid_from"], fact.view["opening"]) if start),
        *(passage.date for passage in passages if passage.date),
        *(days.text for passage in passages for _words, days in written_dates(passage, order)),
    }


def is_in_current_version(item: Item, quote: str) -> bool:
    return any(locate(quote, version.text) for version in current_versions(item.facts).values())


def _bad_date(base: Base, item: Item, verdict: Verdict) -> str:
    if verdict.kind not in DATE_FIELDS:
        return ""
    if not verdict.date:
        return _("It needs a date, and the model gave none.")
    if verdict.date not in allowed_dates(base, item):
        return _("Its date is not a fact's start, a document's own date, or a date that a quote writes out.")
    return ""


def _bad_quote(item: Item, verdict: Verdict) -> str:
    if verdict.kind != "confirm" or item.cause != "stale":
        return ""
    if not is_in_current_version(item, verdict.quote):
        return _("A stale fact is confirmed only by a quote from its document's current version, and none was found.")
    (fact,) = item.facts
    quote = Passage("", item.rewordings[0].date if item.rewordings else "", verdict.quote)
    is_about_it = names_target(fact, quote) or share_named(fact.subject, quote.words) > 0
    if not is_about_it or len(quote.words.split()) < _FEWEST_WORDS:
        return _("The quote from the current version does not speak of this fact.")
    return ""


def _against_a_person(base: Base, item: Item, verdict: Verdict, bearing: Sequence[Precedent]) -> str:
    old, new = item.facts[:1], item.facts[-1:]
    changed = {"reject": new, "reject_new": new, "retime_new": new, "close_old": old}.get(verdict.kind, ())
    if any(decided_claims(base, fact.claims) for fact in changed):
        return _("It would change a fact that a person has decided on.")
    if any(precedent.opposes(verdict.kind) for precedent in bearing) or _was_taken_back(base, item, verdict):
        return _("A person decided a like case the other way.")
    return ""


def _was_taken_back(base: Base, item: Item, verdict: Verdict) -> bool:
    """Whether a person reverted that very decision, on names that have since been merged into these two entities."""
    if not item.pair:
        return False
    reverted = Decision.objects.filter(base=base, queue=item.topic, kind=verdict.kind, own_action__active=False)
    for entity in item.aliases:
        members = Identity.objects.current().filter(entity_id=entity).values_list("alias_id", flat=True)
        reverted = reverted.filter(aliases__overlap=list(members))
    return reverted.exists()


def _on_names_alone(item: Item, verdict: Verdict) -> str:
    if not item.pair or verdict.kind != "merge":
        return ""
    pair = item.pair
    is_borne_out = pair["signal"] == "other_name" or share_a_fact(pair["entity"], pair["into"])
    cautions = [caution for caution in pair["cautions"] if not (is_borne_out and caution in _OUTWEIGHED)]
    return _("Only a person merges such names. %(caution)s") % {"caution": CAUTIONS[cautions[0]]} if cautions else ""


def _too_unsure(verdict: Verdict, bearing: Sequence[Precedent]) -> str:
    needed = SURE_WITH_PRECEDENT if any(precedent.supports(verdict.kind) for precedent in bearing) else SURE
    if verdict.confidence >= needed:
        return ""
    figures = {"confidence": int(verdict.confidence * 100), "needed": round(needed * 100)}
    return _("Its confidence is %(confidence)d%%, and it acts alone from %(needed)d%%.") % figures
