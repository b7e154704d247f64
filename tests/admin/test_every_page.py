"""What must hold on all pages at once."""

import html
import re
from datetime import date, timedelta
from urllib.parse import urljoin, urlsplit

import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import resolve, reverse

from kb.admin import paging
from kb.documents.intake import add_file
from kb.ledger.actions import act
from kb.ledger.bases import create_base
from kb.ledger.declarations import declare
from kb.models import Alias, Base, Drop, Fact, Reading
from kb.tokens import issue_token

HOSTILE = '"><img src=x onerror=alert(1)>'


@pytest.fixture
def busy_base(base, actor, tell):
    Base.objects.filter(id=base.id).update(name=HOSTILE)
    terms = {"label": HOSTILE, "description": HOSTILE}
    declared = declare(base, actor, {"classes": [{"key": "person", **terms}, {"key": "ship", **terms}]})
    undone = act(base, actor, {"kind": "revert", "action": declared.id, "why": HOSTILE})
    act(base, actor, {"kind": "revert", "action": undone.id})
    tell(base, HOSTILE, HOSTILE, "Omar", valid_from="2024", confidence=0.6)
    act(base, actor, {"kind": "delete_document", "document": tell(base, "gone", "Pia").document.id})
    reading = add_file(base, actor, HOSTILE + ".txt", HOSTILE.encode()).version.reading
    Reading.objects.update(state="failed", error=HOSTILE)
    Drop.objects.create(reading=reading, reason="malformed", detail=HOSTILE, quote=HOSTILE)


def crawl(pages):
    """Follows each link once, whatever its query."""
    waiting, seen = [pages.url("base")], {}
    while waiting:
        url = waiting.pop(0)
        if (path := urlsplit(url).path) not in seen and not path.startswith("/static/"):
            response = pages.client.get(url, follow=True)
            is_download = response.get("Content-Disposition", "").startswith("attachment")
            seen[path] = response.status_code, "" if is_download else response.text
            response.getvalue()
            waiting += [urljoin(url, html.unescape(link)) for link in re.findall(r'href="([^"#]+)', seen[path][1])]
    return seen


@pytest.mark.parametrize("role", ["viewer", "editor", "admin"])
def test_every_link_works_for_whoever_sees_it_and_text_stays_text(request, pages_of, busy_base, role):
    seen = crawl(pages_of(request.getfixturevalue(role)))
    assert {"entity", "fact", "changes", "document", "review", "log", "original"} <= {
        resolve(path).url_name for path in seen
    }
    for path, (status, text) in seen.items():
        assert status == 200, path
        assert "<img src=x" not in text, path
        assert not re.search(r"<script(?![^>]* src=\"/)|<[^<>]* on[a-z]+=\"", text), path
        assert not re.search(r'(href|src)="(https?:)?//', text), path
        if role == "viewer" and re.match(r"/admin/bases/\d", path):
            assert not re.search(r'<form(?! id="(logout-form|language-form|asking)")[^>]*method="post"', text), path


def test_a_list_is_paged_and_keeps_its_search(pages, base, tell, monkeypatch):
    monkeypatch.setattr(paging, "PAGE_SIZE", 2)
    tell(base, "note", "Ana 1", "Ana 2", "Ana 3", "Omar")
    first = pages.get("entities", q="ana").context["page"]
    second = pages.open(first.next_link).context["page"]
    assert [[row.name for row in page.rows] for page in (first, second)] == [["Ana 1", "Ana 2"], ["Ana 3"]]
    assert not second.next_link


@pytest.mark.parametrize("query", [{"page": "-1"}, {"page": "9" * 30}, {"q": "a\x00"}])
def test_a_bad_parameter_is_named(pages, query):
    response = pages.get("documents", **query)
    assert response.status_code == 400
    assert 'role="alert"' in response.text


QUERIES = {
    "index": 4,
    "tokens": 4,
    "base": 52,
    "members": 6,
    "documents": 6,
    "document": 27,
    "entities": 6,
    "entity": 16,
    "fact": 21,
    "changes": 12,
    "coming_up": 10,
    "facts": 10,
    "log": 6,
    "ontology": 5,
}


def test_no_list_makes_more_queries_as_it_grows(pages, base, admin, actor, tell):
    declare(base, actor, {"properties": [{"key": "runs", "range": ["place"], "sub_property_of": ["leads"]}]})

    def grow(numbers):
        for number in numbers:
            tell(base, f"note {number}", f"Person {number}", valid_from="2024")
            tell(base, f"rumour {number}", f"Rival {number}", valid_from="2024", property="runs")
            tell(base, f"plan {number}", f"Heir {number}", project=None, valid_from=str(date.today() + timedelta(9)))
            add_file(base, actor, f"file {number}.txt", b"Words.")
            base.members.create(user=User.objects.create(username=f"user{number}"), role=1)
            create_base(admin, f"Base {number}", pack=None)
            issue_token(admin)
        return tell(base, "roster", *(f"Person {number}" for number in range(numbers.stop)), project=None).document

    def counted(document):
        arguments = {"document": [document.id], "entity": [Alias.objects.get(name="Project Reed").id]}
        arguments["fact"] = [Fact.objects.current().filter(disputed=True, derived=False).earliest("id").id]
        counts = {}
        for route in QUERIES:
            own = route in ("index", "tokens")
            url = reverse(f"admin:{route}") if own else pages.url(route, *arguments.get(route, ()))
            with CaptureQueriesContext(connection) as queries:
                assert pages.client.get(url).status_code == 200
            counts[route] = len(queries)
        return counts

    tell(base, "roster", "Person 9", project=None)
    assert counted(grow(range(2))) == QUERIES
    assert counted(grow(range(2, 6))) == QUERIES
