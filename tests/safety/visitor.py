"""Somebody who makes requests of a scene. Every request is rolled back."""

import json
from functools import cache
from typing import NamedTuple

from django.contrib.auth.models import User
from django.db import connection, transaction
from django.test import Client
from django.urls import URLResolver, get_resolver, reverse

from kb.models import Scope
from kb.review.registry import queues
from kb.tokens import issue_token
from tests.safety.table import LEAST


def walk(patterns, namespace="", parameters=()):
    for entry in patterns:
        named = (*parameters, *entry.pattern.regex.groupindex)
        if isinstance(entry, URLResolver):
            yield from walk(entry.url_patterns, namespace + (f"{entry.namespace}:" if entry.namespace else ""), named)
        else:
            yield f"{namespace}{entry.name or entry.pattern}", named


@cache
def routes():
    """Each route's name, with its parameters."""
    return dict(walk(get_resolver().url_patterns))


def routes_in_a_base():
    return [route for route, named in routes().items() if {"kb", "base_id"} & set(named)]


class Reply(NamedTuple):
    # 401 for being sent to sign in, too.
    status: int
    wrote: bool
    text: str
    headers: dict

    @property
    def outcome(self):
        return self.status, self.wrote


class Visitor:
    """Pages are asked with a session, and the API with a token."""

    def __init__(self, user, scene, scope=Scope.FULL):
        self.scene, self.client = scene, Client()
        self.token, secret = issue_token(user or scene.actor.user, scene.marked("script"), scope)
        self.headers = {"Authorization": f"Bearer {secret}"} if user else {}
        if user:
            self.client.force_login(user)
        self.cookies = {name: cookie.value for name, cookie in self.client.cookies.items()}

    def url(self, route, query=None, **swapped):
        if route == "api-unknown":
            return "/api/nothing"
        scene = self.scene
        known = scene.ids(route) | scene.words(route) | {"kb": scene.base.id, "base_id": scene.base.id}
        if route in ("api-token", "admin:revoke_token"):
            known["id"] = known["token_id"] = self.token.id
        if "auth_user" in route:
            known["id"] = known["object_id"] = User.objects.get(username="otto").id
        named = {name: (known | swapped)[name] for name in routes()[route]}
        return reverse(route, kwargs=named, query=scene.query(route) if query is None else query)

    def everything_readable(self):
        """The address of each GET route of the base, and of the other faces that some of them have."""
        url, scene = self.url, self.scene
        found = [url(route) for route in routes_in_a_base() if "GET" in LEAST[route]]
        for name in queues():
            found += [url("admin:review", {"queue": name, **view}) for view in ({}, {"view": "list"})]
            found.append(url("api-queue", name=name))
        return [
            *found,
            url("admin:chat", {"conversation": scene.answer.conversation}),
            url("admin:document", document_id=scene.namesake.id),
            url("admin:document", document_id=scene.verdict.document_id),
            url("admin:fact", fact_id=scene.derived.id),
            url("admin:add_fact", {"relation": "works_for", "value": "Tarn"}),
            url("admin:entities", {"q": "Ines"}),
            url("admin:edit_property", key="guides"),
            url("api-entities", {"like": "Ines"}),
            *(url("api-export", {"format": format}) for format in ("csv", "ttl")),
        ]

    def request(self, method, route, **swapped):
        return self.ask(method, self.url(route, **swapped), self.scene.body(route))

    def call(self, tool, arguments=None):
        """The reply, and the tool's result if it got that far."""
        given = {"name": tool, "arguments": arguments or self.scene.arguments(tool)}
        message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": given}
        reply = self.ask("POST", self.url("api-mcp"), message)
        return reply, json.loads(reply.text).get("result")

    def ask(self, method, url, body=None, **headers):
        verbs = set()

        def note_verb(execute, sql, *arguments):
            # A request counts towards its limit even when it is refused.
            if "kb_tally" not in str(sql):
                verbs.add(str(sql).lstrip()[:6])
            return execute(sql, *arguments)

        with transaction.atomic():
            with connection.execute_wrapper(note_verb):
                response = self._send(method, url, body or {}, headers)
                text = response.getvalue().decode()
            transaction.set_rollback(True)
        to_sign_in = response.get("Location", "").startswith(reverse("admin:login") + "?next=")
        wrote = bool(verbs & {"INSERT", "UPDATE", "DELETE"})
        return Reply(401 if to_sign_in else response.status_code, wrote, text, response.headers)

    def _send(self, method, url, body, headers):
        self.client.cookies.clear()
        if url.startswith("/api/"):
            content = json.dumps(body) if method in ("POST", "PUT", "PATCH") else ""
            headers = {"Accept": "application/json, text/event-stream, */*"} | self.headers | headers
            return self.client.generic(method, url, content, "application/json", headers=headers)
        self.client.cookies.load(self.cookies)
        if method == "POST":
            return self.client.post(url, body, headers=headers)
        return self.client.generic(method, url, headers=headers)
