"""Questions in words."""

from uuid import UUID

from pydantic import BaseModel, Field
from rest_framework.request import Request
from rest_framework.response import Response

from kb.api.docs import Refusal, documented
from kb.api.endpoint import BaseEndpoint
from kb.ask.chat import Asked, chat
from kb.inputs import parse
from kb.ledger.describe import FactView, Named
from kb.ledger.queries import spell_instant
from kb.models import Role
from kb.throttle import turn_to_ask


class QuotedPassage(BaseModel):
    document: Named
    version: int
    start: int
    end: int
    text: str


class AnswerView(BaseModel):
    text: str = Field(description="It cites the first fact as [1], and so on.")
    facts: list[FactView]
    passages: list[QuotedPassage]
    entities: list[Named] = Field(description="Those that a name in the question could mean, when it fits several.")
    at: str | None = Field(description="The day, month, year or range that was asked about. Null for all of history.")
    as_of: str
    conversation: UUID


class Chat(BaseEndpoint):
    roles = {"POST": Role.VIEWER}

    @documented("chat", "facts", {200: AnswerView, 429: Refusal, 502: Refusal, 503: Refusal}, body=Asked)
    def post(self, request: Request, kb: int) -> Response:
        """Answers from the base alone. "Remember that …" makes a pending fact, and needs the editor role."""
        with turn_to_ask(self.user):
            answer, result = chat(self.base, self.actor, parse(Asked, request.data))
        return Response(
            {
                "text": answer.text,
                "facts": result.facts,
                "passages": [passage._asdict() for passage in result.passages],
                "entities": [{"id": entity.id, "name": entity.name} for entity in result.entities],
                "at": answer.query.get("at"),
                "as_of": spell_instant(answer.as_of),
                "conversation": answer.conversation,
            }
        )
