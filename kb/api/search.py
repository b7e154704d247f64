"""Searching facts and passages."""

from typing import Literal

from pydantic import BaseModel, Field
from rest_framework.request import Request
from rest_framework.response import Response

from kb.api.docs import documented
from kb.api.endpoint import AsOf, BaseEndpoint
from kb.ask.search import MAX_QUERY, FactHit, Hit, Kind, PassageView, search
from kb.ask.search.hits import Tense
from kb.inputs import DateText
from kb.ledger.describe import FactView
from kb.ledger.queries import moment
from kb.periods import optional_period


class SearchQuery(AsOf):
    q: str = Field(max_length=MAX_QUERY, description="Words, names or a question.")
    at: DateText | None = Field(None, description="A day, month or year. All of history, when absent.")
    kind: Kind | None = Field(None, description="Both, when absent.")
    limit: int = Field(20, ge=1, le=100)


class FoundFact(FactView):
    kind: Literal["fact"]
    score: float
    tense: Tense


class FoundPassage(PassageView):
    kind: Literal["passage"]
    score: float


class SearchResults(BaseModel):
    results: list[FoundFact | FoundPassage]
    next: None = Field(description="There is one page: raise `limit` for more.")
    notes: list[str] = Field(description="What limited or changed this search.")


class Search(BaseEndpoint):
    @documented("search", "facts", {200: SearchResults}, query=SearchQuery)
    def get(self, request: Request, kb: int) -> Response:
        """Facts and passages that match by name, words or meaning, the best first."""
        query = self.query(SearchQuery)
        when = moment(self.base, query.as_of)
        found = search(self.base, when, query.q, optional_period(query.at), query.limit, query.kind)
        return Response({"results": [_describe(hit) for hit in found.hits], "next": None, "notes": found.notes})


def _describe(hit: Hit) -> FoundFact | FoundPassage:
    if isinstance(hit, FactHit):
        return {"kind": "fact", "score": hit.score, "tense": hit.tense, **hit.fact}
    return {"kind": "passage", "score": hit.score, **hit.passage}
