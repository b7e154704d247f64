"""What changed between two moments, and what is coming up."""

from django.utils import timezone
from pydantic import BaseModel, Field
from rest_framework.request import Request
from rest_framework.response import Response

from kb.api.actions import ActionView, describe_action
from kb.api.docs import documented, page_of
from kb.api.endpoint import BaseEndpoint, Limited
from kb.ask import upcoming
from kb.ask.changes import Change, changes_between, moments_between
from kb.ask.feed import parse_cursor
from kb.inputs import DateText, Id, Name
from kb.ledger.describe import FactView
from kb.ledger.queries import spell_instant
from kb.periods import period


class ChangesQuery(Limited):
    since: Name = Field(description="The earlier moment. A day, month or year alone means its end.")
    until: Name | None = Field(None, description="The later moment. Now, when absent.")
    entity_id: Id | None = None
    cursor: Name | None = Field(None, description="Set by `next`.")


class Difference(BaseModel):
    change: str = Field(description="`added` or `removed`.")
    fact: FactView
    action: ActionView


class UpcomingQuery(Limited):
    start: DateText | None = Field(None, description="The first day. Today (UTC), when absent.")
    days: int = Field(upcoming.DAYS, ge=0, le=upcoming.MOST_DAYS)
    offset: int = Field(0, ge=0, le=10**9, description="Set by `next`.")


class Changes(BaseEndpoint):
    @documented("compare_moments", "facts", {200: page_of(Difference)}, query=ChangesQuery)
    def get(self, request: Request, kb: int) -> Response:
        """Facts that stand at just one of two moments, newest first, each with the action that brought or ended it."""
        query = self.query(ChangesQuery)
        since, until = moments_between(self.base, query.since, query.until)
        before = parse_cursor(query.cursor) if query.cursor else None
        found = changes_between(
            self.base, since, until, entity_id=query.entity_id, limit=query.limit + 1, before=before
        )
        shown, following = found[: query.limit], None
        if len(found) > query.limit:
            following = self.link_with(until=spell_instant(until), cursor=str(shown[-1].position))
        return Response({"results": [_difference(change) for change in shown], "next": following})


class ComingUp(BaseEndpoint):
    @documented("list_coming_up", "facts", {200: page_of(upcoming.Upcoming)}, query=UpcomingQuery)
    def get(self, request: Request, kb: int) -> Response:
        """What starts, ends, happens or falls due in the next `days` days, soonest first."""
        query = self.query(UpcomingQuery)
        first = period(query.start).first if query.start else timezone.localdate()
        end = query.offset + query.limit
        rows = list(upcoming.coming_up(self.base, first, query.days, end + 1)[query.offset :])
        following = self.link_with(start=first.isoformat(), offset=str(end)) if len(rows) > query.limit else None
        return Response({"results": upcoming.describe_upcoming(self.base, rows[: query.limit]), "next": following})


def _difference(change: Change) -> dict[str, object]:
    return {
        "change": "added" if change.added else "removed",
        "fact": change.fact,
        "action": describe_action(change.action),
    }
