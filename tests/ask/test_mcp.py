"""The official client, against the whole Django stack."""

import httpx2
import pytest
from asgiref.sync import async_to_sync, sync_to_async
from django.test import Client as Browser
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.exceptions import MCPError

from kb.ask.answers import named_in_answers
from kb.ledger.queries import moment, spell_instant
from kb.models import Document, Fact, Scope
from kb.pending import waiting
from kb.tokens import issue_token
from tests.fixtures.pending import JOINED, reading_of

READING = {"find_entity", "entity_facts", "search", "timeline", "changes", "explain_fact"}
WRITING = {"add_document", "remember"}


@sync_to_async
def through_django(request):
    headers = {name: value for name, value in request.headers.items() if name not in ("host", "content-type")}
    answer = Browser().generic(request.method, request.url.path, request.content, "application/json", headers=headers)
    return httpx2.Response(answer.status_code, headers=dict(answer.headers), content=answer.content)


@pytest.fixture
def session(base):
    @async_to_sync
    async def run(secret, work, mode):
        http = httpx2.AsyncClient(
            transport=httpx2.MockTransport(lambda request: through_django(request)),
            headers={"Authorization": f"Bearer {secret}"},
        )
        transport = streamable_http_client(f"http://testserver/api/kbs/{base.id}/mcp", http_client=http)
        async with http, Client(transport, mode=mode) as client:
            try:
                return await work(client)
            except MCPError as error:
                return error

    return lambda user, work, scope=Scope.AGENT, mode="auto": run(issue_token(user, scope=scope)[1], work, mode)


@pytest.fixture
def call(session, editor):
    def run(tool, user=editor, scope=Scope.AGENT, mode="auto", **arguments):
        result = session(user, lambda client: client.call_tool(tool, arguments), scope, mode)
        return ("refused: " if result.is_error else "") + result.content[0].text

    return run


@pytest.mark.parametrize(
    ("role", "scope", "tools"),
    [("editor", Scope.AGENT, READING | WRITING), ("editor", Scope.READ, READING), ("viewer", Scope.FULL, READING)],
)
def test_a_caller_is_offered_what_role_and_scope_allow(session, request, role, scope, tools):
    listed = session(request.getfixturevalue(role), lambda client: client.list_tools(), scope).tools
    assert {tool.name for tool in listed} == tools
    assert all({"at", "as_of"} <= set(tool.input_schema["properties"]) for tool in listed if tool.name in READING)


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_both_clocks_work_in_each_era_of_the_protocol(call, base, tell, viewer, mode):
    tell(base, "first", "Ines", valid_from="2020")
    before = spell_instant(moment(base))
    tell(base, "second", "Omar", valid_from="2024")

    def leads(**clocks):
        text = call("entity_facts", viewer, Scope.READ, mode, property="leads", **clocks)
        return [name for name in ("Ines", "Omar") if name in text]

    assert (leads(at="2025"), leads(at="2021"), leads(at="2025", as_of=before)) == (["Omar"], ["Ines"], ["Ines"])


def test_what_a_tool_named_is_on_record_for_the_gate(call, base, tell):
    tell(base, "first", "Ines")
    ines = [Fact.objects.get().subject_id]
    assert not named_in_answers(base, ines)
    call("entity_facts", entity="Ines")
    assert named_in_answers(base, ines)


def test_bad_arguments_are_a_result_and_an_unknown_tool_an_error(call, session, editor):
    assert call("timeline", entity="Ines", at="soon").startswith("refused: at:")
    assert "no such tool" in session(editor, lambda client: client.call_tool("nod", {})).message


def test_what_is_remembered_waits(call, base, endpoint):
    endpoint.script(reading_of(JOINED))
    assert "Ida Lund · works for · Acme, from 2024-03" in call("remember", text=JOINED)
    assert (waiting(base).get().via, Fact.objects.count()) == ("mcp", 0)


def test_an_agent_adds_a_document_and_replaces_none(call):
    assert "dated 2024-05" in call("add_document", name="minutes", text="We met.", date="2024-05")
    assert "Nothing changed" in call("add_document", name="minutes", text="We met.")
    assert call("add_document", name="minutes", text="We never met.").startswith("refused")
    assert Document.objects.get().version.text == "We met."
    assert "new version" in call("add_document", scope=Scope.FULL, name="minutes", text="We met twice.")


@pytest.mark.parametrize(("role", "scope"), [("viewer", Scope.FULL), ("editor", Scope.READ)])
def test_a_tool_that_was_not_offered_is_refused_too(call, base, request, role, scope):
    user = request.getfixturevalue(role)
    assert call("add_document", user, scope, name="minutes", text="We met.").startswith("refused: That needs")
    assert call("remember", user, scope, text=JOINED).startswith("refused: That needs")
    assert not Document.objects.exists()


@pytest.mark.parametrize(
    ("body", "headers", "status"),
    [
        ('{"jsonrpc": "2.0", "id": 1, "method": "ping"}', {}, 200),
        ('{"jsonrpc": "2.0", "id": 1, "method": "ping"}', {"Origin": "http://testserver"}, 200),
        ('{"jsonrpc": "2.0", "id": 1, "method": "ping"}', {"Origin": "https://elsewhere.example"}, 403),
        ("{", {}, 400),
        ("[" * 100_000, {}, 400),
        (" " * (4 * 2**20 + 1), {}, 400),
    ],
    ids=["plain", "own origin", "other origin", "not JSON", "deep", "large"],
)
def test_a_request_is_checked_before_it_is_served(api, base, viewer, body, headers, status):
    headers = {"Accept": "application/json, text/event-stream"} | headers
    answer = api(viewer).generic("POST", f"/api/kbs/{base.id}/mcp", body, "application/json", headers=headers)
    assert answer.status_code == status


@pytest.mark.parametrize(("scope", "marked"), [(Scope.AGENT, []), (Scope.FULL, ["add_document"])])
def test_a_tool_that_can_replace_a_document_is_not_called_additive(session, editor, scope, marked):
    tools = session(editor, lambda client: client.list_tools(), scope).tools
    assert [tool.name for tool in tools if tool.annotations.destructive_hint] == marked


def test_no_request_opens_a_stream_that_would_hold_a_thread(api, base, viewer):
    url, version = f"/api/kbs/{base.id}/mcp", "2026-07-28"
    headers = {"Accept": "application/json, text/event-stream", "MCP-Protocol-Version": version}
    assert [api(viewer).generic(method, url, headers=headers).status_code for method in ("GET", "DELETE")] == [405, 405]
    about = {"io.modelcontextprotocol/protocolVersion": version, "io.modelcontextprotocol/clientCapabilities": {}}
    listen = {
        "jsonrpc": "2.0",
        "id": 1,
        "method": "subscriptions/listen",
        "params": {"notifications": {}, "_meta": about},
    }
    answer = api(viewer).post(url, listen, headers=headers | {"Mcp-Method": listen["method"]})
    assert answer.json()["error"]["code"] == -32601
