"""Duplicate items over REST. They are settled by the actions `merge`, `keep_apart` and `split`."""

from functools import partial

from rest_framework.request import Request
from rest_framework.response import Response

from governance.duplicates.namesakes import Namesake, describe_namesakes, open_namesakes
from governance.duplicates.pairs import PairView, describe_pairs, open_pairs
from kb.api.docs import documented, page_of
from kb.api.endpoint import BaseEndpoint, Paged


class Duplicates(BaseEndpoint):
    @documented("list_duplicates", "review", {200: page_of(PairView)}, query=Paged)
    def get(self, request: Request, kb: int) -> Response:
        """Two entities that may be one."""
        return self.page(self.query(Paged), open_pairs(self.base), partial(describe_pairs, self.base))


class Namesakes(BaseEndpoint):
    @documented("list_namesakes", "review", {200: page_of(Namesake)}, query=Paged)
    def get(self, request: Request, kb: int) -> Response:
        """One entity that may be two. A `split` of `old.subject` with these `documents` separates them."""
        return self.page(self.query(Paged), open_namesakes(self.base), partial(describe_namesakes, self.base))


ROUTES = {
    "duplicates": ("kbs/<int:kb>/duplicates", Duplicates),
    "namesakes": ("kbs/<int:kb>/duplicates/namesakes", Namesakes),
}
