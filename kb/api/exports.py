"""Taking facts out of a base: all at once, or as they change."""

from urllib.parse import urlencode

from django.http import StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from pydantic import Field
from rest_framework.request import Request
from rest_framework.response import Response

from kb.api.docs import documented
from kb.api.endpoint import BaseEndpoint, Download, Limited, Page
from kb.api.facts import FactFilter
from kb.ask import feed
from kb.ask.export import Format, download
from kb.errors import Invalid
from kb.inputs import Name
from kb.ledger.queries import moment


class ExportQuery(FactFilter):
    format: Format = "jsonl"


class FeedQuery(Limited):
    cursor: Name | None = Field(
        None, description="From an earlier answer. With neither, the feed starts at the beginning."
    )
    as_of: Name | None = Field(None, description="Start with what changed after this instant, such as an export's.")


class FeedPage(Page[feed.Change]):
    cursor: str = Field(description="Keep it, and ask again with it later.")
    reset: bool = Field(description="A document was purged. Drop every fact that you hold: the feed starts again.")


class Export(Download):
    @documented("export_facts", "facts", {200: OpenApiTypes.BINARY}, query=ExportQuery)
    def get(self, request: Request, kb: int) -> StreamingHttpResponse:
        query = self.query(ExportQuery)
        when = moment(self.base, query.as_of)
        return download(self.base, query.facts(self.base, when), when, query.format)


class Feed(BaseEndpoint):
    @documented("list_changes", "facts", {200: FeedPage}, query=FeedQuery)
    def get(self, request: Request, kb: int) -> Response:
        """Facts added and removed, oldest first. A changed fact is removed, and its successor added."""
        query = self.query(FeedQuery)
        if query.cursor and query.as_of:
            raise Invalid("give cursor or as_of, not both")
        after = feed.resume(self.base, query.cursor) if query.cursor else feed.START
        if query.as_of:
            since, purged_at = moment(self.base, query.as_of), self.base.purged_at
            after = None if purged_at and since < purged_at else feed.just_after(since)
        results, last = feed.changes(self.base, after or feed.START, moment(self.base), query.limit)
        cursor = feed.spell_cursor(self.base, last)
        link = request.build_absolute_uri(f"{request.path}?{urlencode({'cursor': cursor, 'limit': query.limit})}")
        following = link if len(results) == query.limit else None
        return Response({"results": results, "next": following, "cursor": cursor, "reset": after is None})
