"""MCP's streamable HTTP transport, behind the API's own tokens and roles."""

from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request

from kb.api.endpoint import Download
from kb.errors import Forbidden
from kb.models import Role


class Mcp(Download):
    # Each tool checks the role and the scope that it needs.
    roles = {"POST": Role.VIEWER}
    max_body_bytes = 4 * 2**20

    @extend_schema(exclude=True)
    def post(self, request: Request, kb: int) -> HttpResponse:
        # Importing `mcp` is slow, and most processes never serve it.
        from kb.ask.mcp import exchange

        # The protocol requires this of a server, against pages of other sites.
        if (origin := request.headers.get("Origin")) and origin.partition("://")[2] != request.get_host():
            raise Forbidden("A page of another site may not call MCP.")
        answer = exchange(self.base, self.actor, request.headers, request.read())
        return HttpResponse(answer.content, answer.headers.get("content-type"), answer.status_code)
