"""What the page shows at a place: the tabs, and a card, a list or an empty queue."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from django.db.models import Count, Window
from django.http import HttpResponse, QueryDict
from django.utils.translation import gettext as _

from kb.admin.paging import Page, paged
from kb.admin.review.outcomes import Outcome, outcomes_of
from kb.admin.review.places import Place
from kb.admin.review.showing import bulk_choices, shown_cards, shown_choices
from kb.ontology.store import ontology_of
from kb.review.registry import cards_of, tabs, total
from kb.review.undoing import last_answer

_LISTED = 25


class Notice(NamedTuple):
    words: str
    tone: str = "info"
    details: Sequence[str] = ()


def screen(
    place: Place,
    counts: Mapping[str, int],
    notices: Sequence[Notice] = (),
    status: int = 200,
    typed: QueryDict | None = None,
) -> HttpResponse:
    visit, queue = place.visit, place.queue
    rows = queue.in_order(visit.base, place.wanted)
    if place.wanted.is_set() or not queue.waits:
        # Counted in the query that ranks them, since filtering is the costly part.
        rows = rows.annotate(found=Window(Count("*")))
    if place.is_list:
        page = paged(visit.request, rows, size=_LISTED)
        first, context = page.rows[:1], _list(place, page)
    else:
        first = list(rows[place.skipped : place.skipped + 1])
        if place.skipped and not first:
            place, first = replace(place, skipped=0), list(rows[:1])
            notices = [*notices, *(Notice(_("That was the last. Here are those you skipped.")) for _row in first)]
        context = _card(place, first, typed or QueryDict())
    found = getattr(first[0], "found", counts.get(queue.name)) if first else 0
    context |= _frame(place, counts) | {"found": found, "notices": notices}
    if "HX-Request" not in visit.request.headers:
        return visit.render("review", _("Review"), status=status, **context)
    # HTMX shows no answer with an error's status.
    response = visit.fragment("review/screen", **context)
    response["HX-Replace-Url"] = place.url(item="")
    return response


def _frame(place: Place, counts: Mapping[str, int]) -> dict[str, Any]:
    base, queue = place.visit.base, place.queue
    every_tab = tabs(base, counts)
    (siblings,) = (tab.queues for tab in every_tab if tab.name == queue.tab)
    others = [other for other in (*siblings, *(each for tab in every_tab for each in tab.queues)) if other is not queue]
    properties = ontology_of(base).properties.values() if queue.property_field else ()
    return {
        "place": place,
        "queue": queue,
        "total": total(counts),
        "tabs": every_tab,
        "siblings": [(each, counts.get(each.name)) for each in siblings],
        "next_queue": next((other for other in others if counts.get(other.name)), None),
        "properties": sorted((declared.shown_title, declared.key) for declared in properties),
        "last": last_answer(base, place.visit.user),
        "other_view": place.url(is_list=not place.is_list, item=""),
        "undo_url": place.url("review_undo"),
    }


def _card(place: Place, in_turn: Sequence[Any], typed: QueryDict) -> dict[str, Any]:
    base, queue, at = place.visit.base, place.queue, place.skipped
    pinned = [row for row in queue.find(base, [place.item]) if row not in in_turn] if place.item else []
    cards = cards_of(base, queue, pinned or in_turn)
    if not cards:
        return {}
    (card,) = cards
    return {
        "shown": shown_cards(base, cards)[0],
        "card": card,
        "choices": shown_choices(card, place.visit.role, typed),
        "why": typed.get("why", ""),
        "outcomes": outcomes_of(base, card, [Outcome()] * len(card.choices)),
        "number": None if pinned else at + 1,
        "answer_url": place.url("review_answer", item=card.key),
        "outcomes_url": place.url("review_outcomes", item=card.key),
        "skip_url": place.url(skipped=at + (not pinned), item=""),
        "back_url": at and place.url(skipped=at - 1, item=""),
    }


def _list(place: Place, page: Page[Any]) -> dict[str, Any]:
    visit = place.visit
    cards = cards_of(visit.base, place.queue, page.rows)
    return {
        "page": page,
        "has_own_questions": len({str(card.question) for card in cards}) > 1,
        "listed": shown_cards(visit.base, cards, briefly=True),
        "bulk_choices": bulk_choices(cards, visit.role),
        "bulk_url": place.url("review_bulk"),
        "card_url": place.url(is_list=False, item=""),
    }
