"""Every route by every method, and every MCP tool, for every role and token scope."""

import json

from django.contrib.auth.models import User
from django.urls import get_resolver

from kb.access import set_member
from kb.models import Scope
from kb.review.registry import queues
from kb.tokens import issue_token
from tests.safety.table import (
    ADMIN,
    ANYBODY,
    EDITOR,
    LEAST,
    METHODS,
    SUPERUSER,
    TOOLS,
    USER,
    VIEWER,
    Caller,
    least_scope,
)
from tests.safety.visitor import routes_in_a_base, walk

REQUESTS = [(route, method) for route, methods in LEAST.items() for method in methods]
GUARDED = [(route, method) for route, method in REQUESTS if LEAST[route][method] > ANYBODY]


def refusal(caller, scope, route, method):
    least = LEAST[route][method]
    if caller >= least:
        return None if scope >= least_scope(route, method) else 403
    if caller == ANYBODY:
        return 401
    return 404 if caller == USER and least != SUPERUSER else 403


def faults(asking, caller, requests, scope=Scope.FULL):
    found = []
    for route, method in requests:
        reply, refused = asking.request(method, route), refusal(caller, scope, route, method)
        if not (reply.outcome == (refused, False) if refused else reply.status < 400):
            found.append((caller.name, scope.name, route, method, *reply.outcome))
    return found


def test_the_table_names_every_route_once_and_no_other():
    assert sorted(name for name, _ in walk(get_resolver().url_patterns)) == sorted(LEAST)


def test_the_admins_own_autocomplete_history_and_search_do_not_exist(signed_in, db):
    root = User.objects.create(username="root", is_superuser=True)
    lookup = "autocomplete/?app_label=kb&model_name=member&field_name=user"
    paths = [lookup, "search/?s=root", f"auth/user/{root.id}/history/", f"r/1/{root.id}/", "kb/", "kb/base/"]
    assert {signed_in(root).get(f"/admin/{path}").status_code for path in paths} == {404}


def test_each_route_admits_its_least_role_and_nobody_below(visitor):
    found = []
    for caller in Caller:
        # What a member may do is tried by the least role that may, and by the one above it.
        tried = [(route, method) for route, method in REQUESTS if caller - LEAST[route][method] <= 1]
        found += faults(visitor(caller), caller, tried)
    assert found == []


def test_a_scope_narrows_every_role_and_widens_none(visitor):
    found, api = [], [(route, method) for route, method in GUARDED if route.startswith("api-")]
    for scope in (Scope.READ, Scope.AGENT):
        for caller in list(Caller)[1:]:
            tried = [(route, method) for route, method in api if method != "GET" or caller <= LEAST[route][method]]
            found += faults(visitor(caller, scope), caller, tried, scope)
    assert found == []


def test_each_tool_admits_its_least_role_and_scope(visitor):
    offered = json.loads(visitor(SUPERUSER).request("POST", "api-mcp").text)["result"]["tools"]
    assert {tool["name"] for tool in offered} == set(TOOLS)
    for caller in Caller:
        for scope in Scope:
            asking = visitor(caller, scope)
            for tool, (role, least) in TOOLS.items():
                reply, result = asking.call(tool)
                if caller < VIEWER:
                    assert reply.outcome == (401 if caller == ANYBODY else 404, False)
                elif caller >= role and scope >= least:
                    assert not result["isError"], (caller, scope, tool, result)
                else:
                    assert (result["isError"], reply.wrote) == (True, False), (caller, scope, tool)


def test_an_agent_token_answers_no_queue_and_changes_no_fact(visitor, scene):
    person, agent = visitor(ADMIN), visitor(ADMIN, Scope.AGENT)
    cards = {name: json.loads(person.request("GET", "api-queue", name=name).text)["results"] for name in queues()}
    assert [name for name, found in cards.items() if not found] == []
    for name, (card, *_) in cards.items():
        answer = {"choice": card["choices"][0]["name"]}
        one, many = agent.url("api-queue-item", name=name, id=card["id"]), agent.url("api-queue", name=name)
        assert agent.ask("POST", one, answer).outcome == (403, False)
        assert agent.ask("POST", many, answer | {"items": [{"id": card["id"]}]}).outcome == (403, False)
    said = scene.said("Mallory/person", "leads", "Project Reed/project")
    for draft in ({"statements": [said]}, {"name": "two leads"}, {"key": "two leads"}):
        sent = {"name": "new", "text": said["quote"]} | draft
        assert agent.ask("POST", agent.url("api-documents"), sent).outcome == (403, False)


def test_a_removed_member_and_a_deactivated_user_lose_everything_at_once(visitor, scene, editor):
    asking = visitor(EDITOR)
    assert [asking.request("GET", route).status for route in ("api-base", "admin:base")] == [200, 200]
    set_member(scene.base, editor.username, None)
    assert faults(asking, USER, [request for request in REQUESTS if request[0] in routes_in_a_base()]) == []
    assert not any(scene.base.name in asking.request("GET", route).text for route in ("api-bases", "admin:index"))
    asking = visitor(SUPERUSER)
    User.objects.filter(is_superuser=True).update(is_active=False)
    assert faults(asking, ANYBODY, GUARDED) == []


def test_what_the_table_leaves_out_works_for_nobody(visitor, scene, viewer):
    root, outsider, editor = visitor(SUPERUSER), visitor(USER), visitor(EDITOR)
    missing = [(route, method) for route in LEAST for method in METHODS if method not in LEAST[route]]
    assert [
        (route, method)
        for route, method in missing
        if root.request(method, route).outcome != (404 if route == "api-unknown" else 405, False)
    ] == []
    probes = {outsider.request(method, route).status for route in routes_in_a_base() for method in ("HEAD", "OPTIONS")}
    assert probes <= {404, 405}

    token = issue_token(viewer)[0]
    assert root.request("DELETE", "api-token", id=token.id).status == 404
    assert root.request("POST", "admin:revoke_token", token_id=token.id).status == 404
    declared = scene.base.actions.filter(kind="declare").latest("id").id
    for route in ("api-revert", "admin:revert"):
        assert editor.request("POST", route, id=declared, action_id=declared).outcome == (403, False)


def test_a_form_needs_its_csrf_token_and_the_api_takes_no_cookie(visitor):
    root = visitor(SUPERUSER)
    root.client.handler.enforce_csrf_checks = True
    forms = [(route, method) for route, method in REQUESTS if method != "GET" and not route.startswith("api-")]
    assert [(route, method) for route, method in forms if root.request(method, route).outcome != (403, False)] == []
    root.client.cookies.load(root.cookies)
    assert root.client.get(root.url("api-bases")).status_code == 401
    root.client.cookies.clear()
    assert root.client.get(root.url("admin:index"), headers=root.headers).status_code == 302
