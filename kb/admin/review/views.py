"""Looking, answering and undoing. Each write answers with the next screen, so a decision is one request."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from kb.admin.remarks import remark
from kb.admin.review.outcomes import outcomes_of, rehearse
from kb.admin.review.places import Place, place_of
from kb.admin.review.screens import Notice, screen
from kb.admin.review.showing import shown_choices
from kb.admin.summaries import in_language
from kb.admin.visits import WRITE, BaseVisit, base_page
from kb.errors import Changed, Invalid, Refused
from kb.inputs import Id, Input, Prose, parse
from kb.models import Role
from kb.review.answers import AnsweredByAnother, Seen, answer_item, answer_items
from kb.review.queue import Filter
from kb.review.registry import cards_of, counts
from kb.review.undoing import undo_answer

_HEAD_START = 5


class Answered(Input):
    choice: Prose
    stamp: Prose = ""
    why: Prose = ""


class Undone(Input):
    action: Id


@base_page(Role.VIEWER)
def review(visit: BaseVisit) -> HttpResponse:
    place = place_of(visit, visit.waiting)
    if place.queue.refresh(visit.base):
        visit.waiting.update(counts(visit.base))
    return screen(place, visit.waiting)


@base_page(Role.EDITOR, WRITE)
def answer(visit: BaseVisit) -> HttpResponse:
    place, posted = place_of(visit), visit.request.POST
    try:
        given = _answered(visit)
        values = {
            name.rpartition("/")[2]: _value(posted.getlist(name))
            for name in posted
            if name.rpartition("/")[0] == given.choice
        }
        answer_item(
            visit.base, visit.actor, place.queue, Seen(place.item, given.stamp), given.choice, values, given.why
        )
    except AnsweredByAnother as refusal:
        told = in_language(str(refusal))
        if visit.waiting.get(place.queue.name, 0) < place.skipped + 2 * _HEAD_START or place.wanted.is_set():
            return screen(place, visit.waiting, [Notice(told, "warn")], refusal.status)
        moved = _("You go on further down the queue, so that you do not keep meeting.")
        place = replace(place, skipped=place.skipped + _HEAD_START)
        return screen(place, visit.waiting, [Notice(told, "warn", [moved])], refusal.status)
    except Changed as refusal:
        return screen(place, visit.waiting, [Notice(remark(refusal), "warn")], refusal.status)
    except Refused as refusal:
        return screen(place, visit.waiting, [Notice(_words(refusal), "bad")], refusal.status, posted)
    return _next(replace(place, item=""))


@base_page(Role.EDITOR, WRITE)
def bulk(visit: BaseVisit) -> HttpResponse:
    place = place_of(visit)
    items = [Seen(*item.partition(":")[::2]) for item in visit.request.POST.getlist("items")]
    try:
        given = _answered(visit)
        outcome = answer_items(visit.base, visit.actor, place.queue, items, given.choice, given.why)
    except Refused as refusal:
        return screen(place, visit.waiting, [Notice(remark(refusal), "bad")], refusal.status)
    if not outcome.left:
        return _next(place)
    left = len(outcome.left)
    words = ngettext("%(count)d item was left alone.", "%(count)d items were left alone.", left) % {"count": left}
    causes = [remark(cause) for cause, _times in Counter(outcome.left.values()).most_common(3)]
    return _next(place, [Notice(words, "warn", causes)])


@base_page(Role.EDITOR, WRITE)
def undo(visit: BaseVisit) -> HttpResponse:
    place = place_of(visit)
    try:
        undone = undo_answer(
            visit.base, visit.actor, parse(Undone, {"action": visit.request.POST.get("action")}).action
        )
    except Refused as refusal:
        return screen(place, visit.waiting, [Notice(remark(refusal), "warn")], refusal.status)
    if undone.queue and undone.queue is not place.queue:
        place = Place(visit, undone.queue, Filter())
    return _next(replace(place, item=undone.key), [Notice(in_language(undone.revert.summary))])


@base_page(Role.EDITOR, WRITE)
def outcomes(visit: BaseVisit) -> HttpResponse:
    """Apart from the card, since a preview waits for whoever is writing."""
    place, posted = place_of(visit), visit.request.POST
    cards = cards_of(visit.base, place.queue, place.queue.find(visit.base, [place.item]))
    if not cards:
        return HttpResponse(status=204)
    choices = shown_choices(cards[0], visit.role, posted)
    rehearsed = [
        rehearse(visit, cards[0], each, costly_too=each.choice.name == posted.get("costly")) for each in choices
    ]
    return visit.fragment(
        "review/outcomes",
        card=cards[0],
        outcomes=(found := outcomes_of(visit.base, cards[0], rehearsed)),
        pairs=zip(choices, found.after, strict=True),
        outcomes_url=visit.request.get_full_path(),
    )


def _answered(visit: BaseVisit) -> Answered:
    return parse(Answered, {name: visit.request.POST.get(name, "") for name in Answered.model_fields})


def _value(given: list[str]) -> str | list[str]:
    return given[0].strip() if len(given) == 1 else given


def _words(refusal: Refused) -> str:
    cause = refusal.message if isinstance(refusal, Invalid) and refusal.where.startswith("valid_") else refusal
    return _("Nothing was changed: %(cause)s") % {"cause": remark(cause)}


def _next(place: Place, notices: Sequence[Notice] = ()) -> HttpResponse:
    visit = place.visit
    if "HX-Request" in visit.request.headers:
        return screen(place, visit.waiting, notices)
    for notice in notices:
        messages.info(visit.request, " ".join([notice.words, *notice.details]))
    return redirect(place.url())
