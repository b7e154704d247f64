"""Finding facts, passages and entities by words and by meaning."""

from kb.ask.search.candidates import Kind
from kb.ask.search.hits import FactHit, Hit, PassageHit, PassageView, Results
from kb.ask.search.hybrid import MAX_QUERY, search
from kb.ask.search.lookup import Match, look_up, neighbours

__all__ = [
    "MAX_QUERY",
    "FactHit",
    "Hit",
    "Kind",
    "Match",
    "PassageHit",
    "PassageView",
    "Results",
    "look_up",
    "neighbours",
    "search",
]
