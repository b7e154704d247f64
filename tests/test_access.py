"""Every route of the URL map, by every method, as every kind of caller.

A new route fails here until LEAST names its least role and `Scene` can make a request of it that succeeds.
"""

import json
from collections import Counter
from enum import IntEnum

import pytest
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import URLResolver, get_resolver, reverse

from config import pulse
from kb.documents.intake import add_file
from kb.ledger.actions import act
from kb.ledger.bases import create_base
from kb.ledger.declarations import declare
from kb.ledger.write import Actor
from kb.models import Conflict, Fact, Reading, Role
from kb.tokens import issue_token
from tests.fixtures.errata import held_verdict
from tests.fixtures.governor import proposal_to_keep_both
from tests.fixtures.phrases import ALIGNMENT_BODIES, things_to_align

Caller = IntEnum("Caller", ["anonymous", "outsider", "viewer", "editor", "admin", "superuser"])
ANYBODY, USER, VIEWER, EDITOR, ADMIN, SUPERUSER = Caller
METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")


def form(least):
    return {"GET": least, "POST": least}


def any_method(least):
    """Django's own views treat every method alike."""
    return dict.fromkeys(METHODS, least)


LEAST = {
    "healthz": {"GET": ANYBODY},
    "healthz-queue": {"GET": ANYBODY},
    "home": any_method(ANYBODY),
    "api-schema": {"GET": ANYBODY},
    "api-docs": {"GET": ANYBODY},
    "api-unknown": {},
    "api-bases": form(USER),
    "api-tokens": {"GET": USER},
    "api-token": {"DELETE": USER},
    "api-base": {"GET": VIEWER, "PATCH": ADMIN},
    "api-status": {"GET": VIEWER},
    "api-members": form(ADMIN),
    "api-ontology": {"GET": VIEWER, "POST": ADMIN},
    "api-import-ontology": {"POST": ADMIN},
    "api-export-ontology": {"GET": VIEWER},
    "api-documents": {"GET": VIEWER, "POST": EDITOR},
    "api-document": {"GET": VIEWER, "DELETE": EDITOR},
    "api-purge": {"POST": ADMIN},
    "api-retry": {"POST": EDITOR},
    "api-text": {"GET": VIEWER},
    "api-original": {"GET": VIEWER},
    "api-statements": {"GET": VIEWER},
    "api-drops": {"GET": VIEWER},
    "api-entities": {"GET": VIEWER},
    "api-search": {"GET": VIEWER},
    "api-facts": {"GET": VIEWER},
    "api-evidence": {"GET": VIEWER},
    "api-proof": {"GET": VIEWER},
    "api-violations": {"GET": VIEWER},
    "api-flagged": {"GET": VIEWER},
    "api-chat": {"POST": VIEWER},
    "admin:chat": form(VIEWER),
    "api-export": {"GET": VIEWER},
    "api-feed": {"GET": VIEWER},
    "api-changes": {"GET": VIEWER},
    "api-coming-up": {"GET": VIEWER},
    "api-errata": {"GET": VIEWER},
    "api-one-erratum": {"POST": EDITOR},
    "api-errata-accounts": {"GET": VIEWER},
    "admin:errata": {"GET": VIEWER},
    "admin:errata_verdicts": {"GET": VIEWER},
    "api-conflicts": {"GET": VIEWER},
    "api-decisions": {"GET": VIEWER},
    "api-decision": {"POST": EDITOR},
    "admin:switch_agent": {"POST": ADMIN},
    "api-duplicates": {"GET": VIEWER},
    "api-namesakes": {"GET": VIEWER},
    "api-actions": {"GET": VIEWER, "POST": EDITOR},
    "api-revert": {"POST": EDITOR},
    "api-pending": {"GET": VIEWER, "POST": EDITOR},
    "api-one-pending": {"POST": EDITOR},
    "api-mcp": {"POST": VIEWER},
    "api-signatures": {"GET": VIEWER},
    "api-alignment": {"GET": VIEWER},
    "api-retry-alignment": {"POST": EDITOR},
    "api-rules": {"GET": VIEWER},
    "api-glosses": {"GET": VIEWER},
    "api-proposed-rules": {"GET": VIEWER},
    "api-proposed-rule": {"POST": EDITOR},
    "api-suggestions": {"GET": VIEWER, "POST": ADMIN},
    "admin:signatures": {"GET": VIEWER},
    "admin:retry_alignment": {"POST": EDITOR},
    "admin:bind": form(EDITOR),
    "admin:imply": form(EDITOR),
    "admin:rules": {"GET": VIEWER},
    "admin:glosses": {"GET": VIEWER},
    "admin:gloss": form(EDITOR),
    "admin:login": form(ANYBODY) | {"PUT": ANYBODY},
    "admin:logout": {"POST": ANYBODY},
    "admin:password_change": form(USER) | {"PUT": USER},
    "admin:password_change_done": {"GET": USER},
    "admin:jsi18n": {"GET": USER},
    "admin:app_list": any_method(USER),
    "admin:auth_user_changelist": any_method(SUPERUSER),
    "admin:auth_user_add": any_method(SUPERUSER),
    "admin:auth_user_change": any_method(SUPERUSER),
    "admin:auth_user_password_change": any_method(SUPERUSER),
    "admin:language": {"POST": ANYBODY},
    "admin:index": {"GET": USER},
    "admin:new_base": form(USER),
    "admin:tokens": form(USER),
    "admin:revoke_token": {"POST": USER},
    "admin:base": {"GET": VIEWER},
    "admin:settings": form(ADMIN),
    "admin:members": form(ADMIN),
    "admin:documents": {"GET": VIEWER},
    "admin:upload": form(EDITOR),
    "admin:paste": form(EDITOR),
    "admin:document": {"GET": VIEWER},
    "admin:progress": {"GET": VIEWER},
    "admin:original": {"GET": VIEWER},
    "admin:retry": {"POST": EDITOR},
    "admin:retry_all": {"POST": EDITOR},
    "admin:redate": form(EDITOR),
    "admin:delete": form(EDITOR),
    "admin:purge": form(ADMIN),
    "admin:restore": form(EDITOR),
    "admin:entities": {"GET": VIEWER},
    "admin:entity": {"GET": VIEWER},
    "admin:merge": form(EDITOR),
    "admin:split": form(EDITOR),
    "admin:search": {"GET": VIEWER},
    "admin:facts": {"GET": VIEWER},
    "admin:fact": {"GET": VIEWER},
    "admin:add_fact": form(EDITOR),
    "admin:revise": form(EDITOR),
    "admin:changes": {"GET": VIEWER},
    "admin:coming_up": {"GET": VIEWER},
    "admin:work": {"GET": VIEWER},
    "admin:retry_job": {"POST": EDITOR},
    "admin:model_check": form(ADMIN),
    "admin:confirm": form(EDITOR),
    "admin:reject": form(EDITOR),
    "admin:correct": form(EDITOR),
    "admin:review": {"GET": VIEWER},
    "admin:review_answer": {"POST": EDITOR},
    "admin:review_bulk": {"POST": EDITOR},
    "admin:review_undo": {"POST": EDITOR},
    "admin:review_outcomes": {"POST": EDITOR},
    "api-queues": {"GET": VIEWER},
    "api-queue": {"GET": VIEWER, "POST": EDITOR},
    "api-queue-item": {"POST": EDITOR},
    "admin:log": {"GET": VIEWER},
    "admin:revert": form(EDITOR),
    "admin:ontology": {"GET": VIEWER},
    "admin:import_ontology": form(ADMIN),
    "admin:export_ontology": {"GET": VIEWER},
    "admin:new_class": form(ADMIN),
    "admin:edit_class": form(ADMIN),
    "admin:new_property": form(ADMIN),
    "admin:edit_property": form(ADMIN),
}


def walk(patterns, namespace="", parameters=()):
    for entry in patterns:
        named = (*parameters, *entry.pattern.regex.groupindex)
        if isinstance(entry, URLResolver):
            yield from walk(entry.url_patterns, namespace + (f"{entry.namespace}:" if entry.namespace else ""), named)
        else:
            yield f"{namespace}{entry.name or entry.pattern}", named


@pytest.fixture(scope="module")
def routes():
    """Each route's name, with its parameters."""
    found = list(walk(get_resolver().url_patterns))
    assert [name for name, times in Counter(name for name, _ in found).items() if times > 1] == []
    return dict(found)


class Scene:
    """A base with one of everything, and a good request for each route."""

    def __init__(self, base, tell):
        self.base = base
        pulse.note(pulse.BEAT)
        self.action = tell(base, "two leads", "Ines", "Omar", valid_from="2024").action
        self.conflict = Conflict.objects.get(base=base)
        self.fact = self.conflict.old
        declare(base, Actor(), {"properties": [{"key": "led_by", "inverse_of": "leads"}]})
        self.derived = Fact.objects.current().filter(base=base, derived=True).earliest("id")
        self.failed = add_file(base, Actor(), "note.txt", b"Some words.")
        Reading.objects.filter(base=base).update(state="failed")
        self.deleted = tell(base, "deleted", "Pia", project=None).document
        act(base, Actor(), {"kind": "delete_document", "document": self.deleted.id})
        self.namesake = tell(base, "namesake", self.fact.subject.name, project=None).document
        self.rule, self.proposal = things_to_align(base)
        self.decision = proposal_to_keep_both(self.conflict)
        self.verdict = held_verdict(base, self.fact)

    def ids(self, route):
        fact = self.derived if route.endswith("proof") else self.fact
        document = self.deleted if route == "admin:restore" else self.failed.document
        aligned = {
            "api-queue-item": self.conflict,
            "api-glosses": self.rule,
            "api-proposed-rule": self.proposal,
            "api-one-erratum": self.verdict,
            "api-decision": self.decision,
        }
        return {
            "signature_id": self.rule.signature_id,
            "rule_id": self.rule.id,
            "kb": self.base.id,
            "base_id": self.base.id,
            "id": {"api-evidence": fact, "api-proof": fact, "api-revert": self.action, **aligned}.get(
                route, document
            ).id,
            "document_id": document.id,
            "version_id": self.failed.version.id,
            "entity_id": self.fact.subject_id,
            "fact_id": fact.id,
            "action_id": self.action.id,
        }

    def body(self, route):
        return {
            **ALIGNMENT_BODIES,
            "api-one-erratum": {"answer": "apply"},
            "api-decision": {"answer": "accept"},
            "admin:switch_agent": {"switch": "off"},
            "api-bases": {"name": "Another"},
            "api-base": {"name": "Renamed"},
            # Answered without a model.
            "api-chat": {"question": "Who led on 31 February 2024?"},
            "admin:chat": {"q": "Who led on 31 February 2024?"},
            "api-members": {"username": "otto", "role": "viewer"},
            "api-ontology": {"classes": [{"key": "ship"}]},
            "api-import-ontology": {"text": "<urn:x:Ship> a <http://www.w3.org/2002/07/owl#Class> ."},
            "api-documents": {"name": "new", "text": "More words."},
            "api-actions": {"kind": "confirm", "fact": self.fact.id},
            "admin:review_answer": {"choice": "keep_both"},
            "admin:review_bulk": {"choice": "keep_both", "items": [self.conflict.id]},
            "admin:review_undo": {"action": self.action.id},
            "api-queue": {"choice": "keep_both", "items": [{"id": self.conflict.id}]},
            "api-queue-item": {"choice": "keep_both"},
            "admin:new_base": {"name": "Another"},
            "admin:tokens": {"name": "script", "scope": 1},
            "admin:settings": {"name": "Renamed"},
            "admin:members": {"username": "otto", "role": 1},
            "admin:upload": {"file": SimpleUploadedFile("new.txt", b"More words.")},
            "admin:paste": {"name": "new", "text": "More words."},
            "admin:add_fact": {"relation": "job_title", "value": "Pilot"},
            "admin:revise": {"relation": "leads", "value": "Project Rush"},
            "admin:split": {"documents": [self.namesake.id]},
            "admin:purge": {"understood": "on"},
            "admin:redate": {"date": "2020"},
            "admin:correct": {"valid_from": "2023"},
            "admin:import_ontology": {
                "file": SimpleUploadedFile("ships.ttl", b"<urn:x:Ship> a <http://www.w3.org/2002/07/owl#Class> ."),
                "language": "en",
            },
            "admin:new_class": {"key": "ship"},
            "admin:new_property": {"key": "sails", "temporal": "state"},
            "admin:edit_property": {"temporal": "state"},
        }.get(route, {})


class Visitor:
    """Pages are asked with a session, and the API with a token. Every request is rolled back."""

    def __init__(self, user, routes):
        self.routes, self.user = routes, user
        self.token, secret = issue_token(user or User.objects.first())
        self.headers = {"Authorization": f"Bearer {secret}"} if user else {}
        self.client = Client()
        if user:
            self.client.force_login(user)
        self.cookies = {name: cookie.value for name, cookie in self.client.cookies.items()}

    def url(self, route, scene, **swapped):
        if route.endswith("search"):
            return reverse(route, args=[scene.base.id], query={"q": "Ines"})
        if route == "api-changes":
            return reverse(route, args=[scene.base.id], query={"since": "2020"})
        if route.startswith("admin:review"):
            return reverse(route, args=[scene.base.id], query={"queue": "conflicts", "item": scene.conflict.id})
        if route == "api-unknown":
            return "/api/nothing"
        known = scene.ids(route) | {
            "job": "alignment",
            "agent": "governor",
            "name": "conflicts",
            "app_label": "auth",
            "token_id": self.token.id,
        }
        known["key"] = "person" if route == "admin:edit_class" else "leads"
        if route == "api-token":
            known["id"] = self.token.id
        if "auth_user" in route:
            known["id"] = known["object_id"] = User.objects.get(username="otto").id
        query = {"into": scene.conflict.new.subject_id} if route == "admin:merge" else {}
        return reverse(route, kwargs={name: (known | swapped)[name] for name in self.routes[route]}, query=query)

    def ask(self, method, url, body):
        """The status, with 401 for being sent to sign in, and whether anything was written."""
        self.client.cookies.clear()
        with transaction.atomic(), CaptureQueriesContext(connection) as queries:
            if url.startswith("/api/"):
                content = json.dumps(body) if method in ("POST", "PUT", "PATCH") else ""
                response = self.client.generic(method, url, content, "application/json", headers=self.headers)
            else:
                self.client.cookies.load(self.cookies)
                response = self.client.post(url, body) if method == "POST" else self.client.generic(method, url)
            response.getvalue()
            transaction.set_rollback(True)
        wrote = any(query["sql"].lstrip().startswith(("INSERT", "UPDATE", "DELETE")) for query in queries)
        to_sign_in = response.get("Location", "").startswith(reverse("admin:login") + "?next=")
        return 401 if to_sign_in else response.status_code, wrote


@pytest.fixture
def scene(base, tell, outsider):
    return Scene(base, tell)


@pytest.fixture
def visitor(request, routes, scene):
    def of(caller):
        if caller == SUPERUSER:
            return Visitor(User.objects.create(username="root", is_superuser=True), routes)
        return Visitor(None if caller == ANYBODY else request.getfixturevalue(caller.name), routes)

    return of


def refusal_for(caller, least):
    if caller == ANYBODY:
        return 401
    return 404 if caller == USER and least != SUPERUSER else 403


def test_the_table_names_every_route_and_no_other(routes):
    assert set(routes) == set(LEAST)


@pytest.mark.parametrize("caller", list(Caller)[:-1], ids=lambda caller: caller.name)
def test_each_route_admits_its_least_role_and_nobody_below(caller, visitor, scene):
    assert faults(visitor(caller), caller, scene, LEAST) == []


def test_a_superuser_is_admitted_without_being_a_member(visitor, scene):
    guarded = {route: methods for route, methods in LEAST.items() if max(methods.values(), default=0) >= ADMIN}
    assert faults(visitor(SUPERUSER), SUPERUSER, scene, guarded) == []


def test_a_deactivated_admin_is_as_good_as_anonymous(visitor, scene, admin):
    asking = visitor(ADMIN)
    User.objects.filter(id=admin.id).update(is_active=False)
    guarded = {route: methods for route, methods in LEAST.items() if ANYBODY not in methods.values()}
    assert faults(asking, ANYBODY, scene, guarded) == []


def faults(asking, caller, scene, table):
    found = []
    for route, methods in table.items():
        for method, least in methods.items():
            status, wrote = asking.ask(method, asking.url(route, scene), scene.body(route))
            if not (status < 400 if caller >= least else (status, wrote) == (refusal_for(caller, least), False)):
                found.append((route, method, status, wrote))
    return found


def test_a_method_missing_from_the_table_works_for_nobody(visitor, scene):
    asking = visitor(SUPERUSER)
    answers = {
        (route, method): asking.ask(method, asking.url(route, scene), scene.body(route))
        for route, methods in LEAST.items()
        for method in METHODS
        if method not in methods
    }
    assert {
        asked: answer
        for asked, answer in answers.items()
        if answer != (404 if asked[0] == "api-unknown" else 405, False)
    } == {}


def test_head_and_options_tell_an_outsider_nothing(visitor, scene, routes):
    asking = visitor(USER)
    urls = [asking.url(route, scene) for route, named in routes.items() if {"kb", "base_id"} & set(named)]
    assert {asking.ask(method, url, {})[0] for url in urls for method in ("HEAD", "OPTIONS")} <= {404, 405}


def test_an_id_of_another_base_is_not_found_even_for_an_admin_of_both(visitor, scene, routes, admin, tell):
    asking, other = visitor(ADMIN), Scene(create_base(admin, "Other"), tell)
    answers = {}
    for route, named in routes.items():
        if {"kb", "base_id"} & set(named):
            for name in set(named) - {"kb", "base_id", "key", "job", "name"}:
                url = asking.url(route, scene, **{name: other.ids(route)[name]})
                answers |= {(url, method): asking.ask(method, url, scene.body(route)) for method in LEAST[route]}
    merge = reverse("admin:merge", args=[scene.base.id, scene.fact.subject_id], query={"into": other.fact.subject_id})
    answers[merge, "POST"] = asking.ask("POST", merge, {})
    assert {asked: answer for asked, answer in answers.items() if answer != (404, False)} == {}


def test_an_action_cannot_name_anything_of_another_base(visitor, scene, admin, tell):
    asking, other = visitor(ADMIN), Scene(create_base(admin, "Other"), tell)
    bodies = [
        {"kind": "reject", "fact": other.fact.id},
        {"kind": "reject", "fact": scene.fact.id, "document": other.failed.document.id},
        {"kind": "keep_both", "conflict": other.conflict.id},
        {"kind": "merge", "entity": other.fact.subject_id, "into": scene.fact.subject_id},
        {"kind": "merge", "entity": scene.fact.subject_id, "into": other.fact.subject_id},
        {"kind": "split", "entity": scene.fact.subject_id, "documents": [other.failed.document.id]},
        {"kind": "delete_document", "document": other.failed.document.id},
        {"kind": "revert", "action": other.action.id},
    ]
    url = asking.url("api-actions", scene)
    assert {asking.ask("POST", url + query, body) for body in bodies for query in ("", "?preview=true")} == {
        (404, False)
    }


@pytest.mark.parametrize(("route", "method"), [("api-token", "DELETE"), ("admin:revoke_token", "POST")])
def test_the_token_of_another_user_is_not_found(route, method, visitor, scene, viewer):
    asking, token = visitor(SUPERUSER), issue_token(viewer)[0]
    assert asking.ask(method, asking.url(route, scene, id=token.id, token_id=token.id), {})[0] == 404


@pytest.mark.parametrize("route", ["api-revert", "admin:revert"])
def test_reverting_a_change_of_the_ontology_needs_an_admin(route, visitor, scene):
    asking, declared = visitor(EDITOR), scene.base.actions.filter(kind="declare").latest("id").id
    assert asking.ask("POST", asking.url(route, scene, id=declared, action_id=declared), {}) == (403, False)


def test_lists_of_bases_hold_only_ones_own(scene, outsider, signed_in, api):
    create_base(outsider, "Mine").members.update(role=Role.VIEWER)
    for response in (signed_in(outsider).get(reverse("admin:index")), api(outsider).get(reverse("api-bases"))):
        assert "Mine" in response.text
        assert scene.base.name not in response.text
