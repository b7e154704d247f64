"""Markup in every text that comes from outside stays text, and every page works under the content security policy."""

import json
import os
import re
from html.parser import HTMLParser

import pytest
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from kb.admin.chat import STREAM
from kb.documents.intake import add_file
from kb.ledger.bases import create_base
from kb.review.registry import queues
from tests.safety.scene import Scene
from tests.safety.table import LEAST
from tests.safety.visitor import Visitor, routes_in_a_base

# It leaves any quoted attribute, and is short enough to survive where text is cut.
MARKUP = "\"'><xray onxray=1>"
RUN_AS_CODE = ("x-", "@", ":", "hx-on", "hx-vals", "hx-vars", "hx-trigger")
PAGES_OF_NO_BASE = [
    route for route in LEAST if route.startswith("admin:") and "GET" in LEAST[route] and route not in routes_in_a_base()
]


class Faults(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.found = []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        named = {name: (value or "").lower() for name, value in attributes}
        if (
            tag in ("xray", "style")
            or (tag == "script" and "src" not in named)
            or any(name.startswith("on") or name == "style" for name in named)
            or any(name.startswith(RUN_AS_CODE) and "xray" in value for name, value in named.items())
            or any(value.startswith("javascript:") for value in named.values())
        ):
            self.found.append(self.get_starttag_text())


@pytest.fixture
def hostile(db, outsider, model):
    names = dict.fromkeys(("username", "first_name", "last_name", "email"), MARKUP)
    user = User.objects.create(**names, is_superuser=True)
    User.objects.filter(id=outsider.id).update(first_name=MARKUP, email=MARKUP)
    return Visitor(user, Scene(create_base(user, MARKUP), user, MARKUP))


def test_markup_stays_text_on_every_page_fragment_and_stream(hostile):
    ask, url = hostile.ask, hostile.url
    urls = [*hostile.everything_readable(), *map(url, PAGES_OF_NO_BASE)]
    replies = {each: ask("GET", each) for each in urls if each.startswith("/admin/")}
    reflected = dict.fromkeys(("q", "at", "as_of", "since", "next", "words", "value", "status", "show"), MARKUP)
    for route, methods in LEAST.items():
        if route.startswith("admin:") and "GET" in methods:
            replies[route, "reflected"] = ask("GET", url(route, hostile.scene.query(route) | reflected))
        if route.startswith("admin:") and "POST" in methods and "logout" not in route:
            body = hostile.scene.body(route)
            replies[route, "preview"] = ask("POST", url(route, hostile.scene.query(route) | {"preview": 1}), body)
            typed = dict.fromkeys([*body, "why"], MARKUP)
            replies[route, "typed"] = ask("POST", url(route), typed, hx_request="true")
    for name in queues():
        item = json.loads(hostile.request("GET", "api-queue", name=name).text)["results"][0]["id"]
        replies[name, "outcomes"] = ask("POST", url("admin:review_outcomes", {"queue": name, "item": item}))
    replies["upload"] = ask("POST", url("admin:upload"), {"file": SimpleUploadedFile(f"{MARKUP}.txt", b"Words.")})
    pages = {asked: reply.text for asked, reply in replies.items() if "html" in reply.headers.get("Content-Type", "")}
    for question in (f"Who leads {MARKUP} Project Reed?", "Is there a staff note?", "What changed?"):
        stream = ask("POST", url("admin:chat"), {"q": question}, accept=STREAM)
        pages[question] = json.loads(stream.text.splitlines()[-1])["html"]

    assert {asked: found for asked, html in pages.items() if (found := Faults(html).found)} == {}
    assert sum("&lt;xray" in html for html in pages.values()) > 150
    assert Faults(f"<p>{MARKUP}").found
    for reply in replies.values():
        assert "default-src 'none'" in reply.headers["Content-Security-Policy"]
        assert "unsafe-inline" not in reply.headers["Content-Security-Policy"]


@pytest.mark.parametrize("name", ["page.html", "picture.svg.txt", 'picture.svg"; x=".html'])
def test_an_original_is_saved_and_never_run(base, actor, admin, api, signed_in, name):
    posted = add_file(base, actor, name, b"<svg xmlns='http://www.w3.org/2000/svg' onload='go()'><p>Hi</p></svg>")
    ids = [base.id, posted.document.id]
    for response in (
        api(admin).get(reverse("api-original", args=ids)),
        signed_in(admin).get(reverse("admin:original", args=[*ids, posted.version.id])),
    ):
        assert b"onload" in response.getvalue()
        assert response["Content-Disposition"].startswith("attachment;")
        assert (response["Content-Type"], response["X-Content-Type-Options"]) == ("application/octet-stream", "nosniff")
        assert response["Content-Security-Policy"] == "sandbox; default-src 'none'"


@pytest.mark.browser
def test_pages_work_under_the_policy(tab_of, hostile):
    """The fixture fails on any console error. Of pages with the same scripts one is opened, or all with ALL_PAGES=1."""
    tab, urls = tab_of(hostile.scene.actor.user), {}
    for route, methods in LEAST.items():
        if route.startswith("admin:") and "GET" in methods and route != "admin:login":
            url = hostile.url(route)
            if "<html" in (html := hostile.ask("GET", url).text):
                urls.setdefault(url if os.environ.get("ALL_PAGES") else str(re.findall("<script.*?>", html)), url)
    for url in urls.values():
        tab.goto(url)
        assert tab.locator("html[x-cloak], xray").count() == 0, url
    tab.context.clear_cookies()
    tab.goto(reverse("admin:login"))
    assert tab.get_by_label("Password").is_visible()
    tab.goto(reverse("api-docs"))
    tab.locator(".opblock-summary-control").first.dispatch_event("click")
    tab.locator(".try-out__btn").wait_for()
