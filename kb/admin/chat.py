"""The Chat page. A question's progress and answer are streamed, a line of JSON at a time."""

import json
import logging
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Thread
from typing import NoReturn
from uuid import UUID

from django.http import HttpResponseBase, JsonResponse, StreamingHttpResponse
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.utils import translation
from django.utils.translation import gettext as _

from kb.admin.chat_turns import conversations_of, turns_of
from kb.admin.remarks import remark
from kb.admin.visits import FORM, BaseVisit, base_page
from kb.ask.chat import MAX_QUESTION, Asked, answers_in, chat, cues
from kb.errors import NotFound, Refused
from kb.inputs import parse
from kb.llm import config
from kb.llm.client import Model
from kb.llm.usage import require_budget
from kb.models import Answer, Role
from kb.throttle import turn_to_ask

STREAM = "application/x-ndjson"
_TURNS_SHOWN = 50
# A proxy closes a connection that stays silent.
_KEEP_ALIVE_SECONDS = 10

logger = logging.getLogger(__name__)


@base_page(Role.VIEWER, FORM)
def chat_page(visit: BaseVisit) -> HttpResponseBase:
    request = visit.request
    conversation = _conversation(request.GET.get("conversation"))
    answers = list(answers_in(visit.base, visit.user, conversation)[: _TURNS_SHOWN + 1]) if conversation else []
    question, refusal = request.GET.get("q", "")[:MAX_QUESTION], None
    if request.method == "POST":
        question, streams = request.POST.get("q", ""), request.headers.get("Accept") == STREAM
        try:
            asked = parse(Asked, {"question": question, "conversation": conversation})
            if streams:
                lines = _lines_in_turn(visit, asked, translation.get_language())
                next(lines)
                return StreamingHttpResponse(lines, content_type=STREAM, headers={"X-Accel-Buffering": "no"})
            with turn_to_ask(visit.user):
                answer = chat(visit.base, visit.actor, asked).answer
            return redirect(visit.url("chat", conversation=answer.conversation))
        except Refused as error:
            if streams:
                return JsonResponse({"error": remark(error)}, status=error.status)
            refusal = error
    # A link from another site may offer a question, but must not spend or store anything.
    is_our_link = request.headers.get("Sec-Fetch-Site") not in ("cross-site", "same-site")
    return visit.render(
        "chat",
        _("Chat"),
        status=refusal.status if refusal else 200,
        refusal=refusal and remark(refusal),
        action=visit.url("chat", **({"conversation": conversation} if conversation else {})),
        conversation=conversation,
        conversations=conversations_of(visit.base, visit.user),
        turns=turns_of(answers[:_TURNS_SHOWN][::-1]),
        has_earlier=len(answers) > _TURNS_SHOWN,
        question=question,
        longest=MAX_QUESTION,
        starts=bool(question and not refusal and is_our_link and not cues.REMEMBER.match(question)),
    )


def _conversation(text: str | None) -> UUID | None:
    try:
        return UUID(text) if text else None
    except ValueError:
        raise NotFound(_("You have no such conversation in this base.")) from None


def _lines_in_turn(visit: BaseVisit, asked: Asked, language: str | None) -> Iterator[str]:
    """The view takes the first, empty line, so that a refusal can still be the response's status."""
    with turn_to_ask(visit.user):
        yield ""
        yield from (f"{json.dumps(event)}\n" for event in _events(visit, asked, language))


def _events(visit: BaseVisit, asked: Asked, language: str | None) -> Iterator[dict[str, str]]:
    """It runs after the view has returned, so a failure can only be told in the stream."""
    with translation.override(language):
        try:
            answer = _without_the_model(visit, asked)
            if answer is None:
                require_budget(visit.base)
                yield from ({"progress": activity} for activity in _waiting_for_the_model())
                yield {"progress": _("Reading your question…")}
                answer = chat(visit.base, visit.actor, asked).answer
            (turn,) = turns_of([answer])
            html = render_to_string("pages/parts/chat_turn.html", {"turn": turn, "base": visit.base})
            yield {"html": html, "url": visit.url("chat", conversation=answer.conversation)}
        except Refused as refusal:
            yield {"error": remark(refusal)}
        except Exception:
            logger.exception("A question failed")
            yield {"error": _("Something went wrong, and the question was not answered. The server's log has more.")}


class _ModelNeeded(Exception):
    pass


class _AbsentModel(Model):
    def choose(self, *arguments: object, **named: object) -> NoReturn:
        raise _ModelNeeded


def _without_the_model(visit: BaseVisit, asked: Asked) -> Answer | None:
    """Many questions need no model, and must not wait for one to be fetched."""
    if not cues.REMEMBER.match(asked.question):
        with suppress(_ModelNeeded):
            return chat(visit.base, visit.actor, asked, _AbsentModel()).answer
    return None


def _waiting_for_the_model() -> Iterator[str]:
    """What fetching and starting the local model is at. That goes on, in its thread, if the visitor leaves."""
    reports: SimpleQueue[str | None] = SimpleQueue()
    outcome: Future[config.Endpoint] = Future()

    def start() -> None:
        try:
            outcome.set_result(config.endpoint(reports.put))
        except Exception as error:
            outcome.set_exception(error)
        reports.put(None)

    Thread(target=start, daemon=True).start()
    activity: str | None = ""
    while activity is not None:
        if activity:
            yield _("The local model is not ready yet, so your question waits. %(activity)s") % {
                "activity": remark(activity)
            }
        with suppress(Empty):
            activity = reports.get(timeout=_KEEP_ALIVE_SECONDS)
    outcome.result()
