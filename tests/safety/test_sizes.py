"""Oversized and deeply nested input is refused, with its cause."""

import zipfile
from io import BytesIO

import pytest
from django.urls import reverse

from kb.api import plumbing
from kb.documents import limits
from kb.documents.formats import read_blocks
from kb.errors import Invalid

JSON, MEGABYTE = "application/json", 2**20


@pytest.mark.parametrize(("route", "most"), [("chat", 1), ("actions", 1), ("mcp", 4), ("documents", 100)])
def test_a_body_is_refused_for_its_length_alone_and_for_its_depth(base, admin, api, route, most):
    client, url = api(admin), reverse(f"api-{route}", args=[base.id])
    response = client.generic("POST", url, "{}", JSON, CONTENT_LENGTH=str((most + 2) * MEGABYTE))
    assert (response.status_code, f"limit of {most} MB" in response.text) == (400, True)
    accept = {"Accept": "application/json, text/event-stream"}
    assert client.generic("POST", url, "[" * 100_000 + "]" * 100_000, JSON, headers=accept).status_code == 400
    assert client.generic("POST", url, headers={"Transfer-Encoding": "chunked"}).status_code == 411


def test_values_are_counted_before_they_are_parsed_and_a_texts_commas_are_not(base, admin, api, monkeypatch):
    monkeypatch.setattr(plumbing, "MAX_VALUES", 50)
    client, url = api(admin), reverse("api-documents", args=[base.id])
    assert client.post(url, {"name": "list", "text": 'a, "[b]", {c}\\, ' * 100}).status_code == 202
    assert "limit of 50 values" in client.post(url, {"name": "list", "text": "\\", "statements": [[]] * 50}).text


def test_a_stranger_cannot_have_a_large_form_read(base, admin, signed_in):
    def post(user, url, megabytes):
        return signed_in(user).post(url, {"name": "x"}, CONTENT_LENGTH=str(megabytes * MEGABYTE))

    assert "You are not signed in" in post(None, reverse("admin:login"), 2).text
    assert "limit of 100 MB" in post(admin, reverse("admin:upload", args=[base.id]), 102).text
    assert signed_in(admin).get(reverse("admin:facts", args=[base.id]) + "?" + "a=1&" * 2000).status_code == 400


def test_an_archive_that_is_packed_too_well_is_not_unpacked():
    with zipfile.ZipFile(data := BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", "<w:p/>" * 2 * MEGABYTE)
    with pytest.raises(Invalid, match="100 times its size"):
        read_blocks("bomb.docx", data.getvalue())


def test_a_file_that_takes_too_much_memory_ends_only_its_own_process(monkeypatch):
    monkeypatch.setattr(limits, "MAX_MEMORY_BYTES", 100 * MEGABYTE)
    with pytest.raises(Invalid, match=r"(?i)memory"):
        read_blocks("page.html", b"<br>" * 2 * MEGABYTE)
