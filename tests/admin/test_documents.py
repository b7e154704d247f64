import pytest
from django.core.files.uploadedfile import SimpleUploadedFile as File

from kb import jobs
from kb.admin.passages import WINDOW
from kb.documents.intake import add_file
from kb.documents.versions import record_reading, state_of
from kb.ledger.bases import create_base
from kb.ledger.drafts import ReadStatement
from kb.models import Document, Drop, ModelCall, Reading
from kb.switches import save_settings


def state(document):
    return state_of(Document.objects.get(id=document.id))


@pytest.fixture
def queued(base, actor):
    return add_file(base, actor, "page.html", b"<p>Hello there.</p><script>alert(1)</script>")


def test_pasted_text_survives_a_bad_date(pages, base):
    response = pages.post("paste", name="memo", text="A long memo.", date="March")
    assert response.status_code == 400
    assert "A long memo." in response.words
    assert not base.documents.exists()
    assert "Queued" in pages.post("paste", name="memo", text="A long memo.", date="2024-03").words


def test_pages_poll_only_while_something_is_being_read(pages, base, queued):
    save_settings(base, governor=False, errata=False)
    Reading.objects.update(state="reading", chunks_done=2, chunks_total=5)
    views = [("base",), ("work",), ("documents",), ("document", queued.document.id), ("progress", queued.document.id)]
    for view in views:
        response = pages.get(*view)
        assert "2 of 5 passages" in response.words
        assert "every 2s" in response.text
    Reading.objects.update(state="done")
    jobs.finish(base)
    assert not any("every 2s" in pages.get(*view).text for view in views)
    assert pages.get("progress", queued.document.id)["HX-Refresh"] == "true"


def test_a_failed_document_says_why_and_is_retried_once(pages, queued):
    Reading.objects.update(state="failed", error="The key is wrong.")
    assert "1 document could not be read" in pages.get("base").words
    assert "The key is wrong." in pages.get("documents", failed="").words
    assert "Queued" in pages.post("retry", queued.document.id).words
    assert pages.post("retry", queued.document.id).status_code == 409


def test_a_document_shows_what_was_dropped_and_what_it_cost(pages, base, queued):
    Drop.objects.create(reading=queued.version.reading, reason="quote_not_found", quote="Made up.")
    call = {"base": base, "version": queued.version, "model": "m", "seconds": 1, "answered": True, "charged_tokens": 1}
    ModelCall.objects.create(purpose="read", prompt_tokens=1200, completion_tokens=34, **call)
    ModelCall.objects.create(purpose="read", **call)
    words = pages.get("document", queued.document.id).words
    assert "The quote is not in the document Made up." in words
    assert "read 1 request reported no tokens. 2 1,200 34" in words
    assert "used 2 model tokens today" in pages.get("settings").words


def test_a_statement_that_fits_no_property_is_shown_in_the_documents_words(pages, base, tell):
    posted = tell(base, "note", "Ines", property=None, phrase="dreamt up")
    assert "Ines dreamt up Project Reed" in pages.get("document", posted.document.id).words


def test_before_a_document_means_before_it_was_read_not_before_it_was_queued(pages, base, tell, queued):
    read_sooner = tell(base, "note", "Ines").action
    said = {"subject": {"name": "Omar", "class": "person"}, "phrase": "says", "value": "Hello", "quote": "Hello there."}
    read = record_reading(queued.version, [ReadStatement.model_validate(said)])
    assert read_sooner.at < pages.get("document", queued.document.id).context["arrived"] == read.at


def test_an_original_can_only_be_saved(pages, queued):
    response = pages.client.get(pages.url("original", queued.document.id, queued.version.id))
    assert b"<script>" in response.getvalue()
    assert response["Content-Type"] == "application/octet-stream"
    assert response["Content-Disposition"] == 'attachment; filename="page.html"'
    assert "sandbox" in response["Content-Security-Policy"]


def test_long_text_comes_a_window_at_a_time(pages, base, actor):
    posted = add_file(base, actor, "long.txt", b"word " * (WINDOW // 4) + b"Finis.")
    first = pages.get("document", posted.document.id)
    assert "Finis." not in first.words
    assert "Finis." in pages.open(first.context["windows"]["next_link"]).words


def test_correcting_a_documents_date_moves_its_facts(pages, base, tell):
    document = tell(base, "note", "Ines").document
    assert "Ines leads Project Reed From May 2020 onwards" in pages.post("redate", document.id, date="2020-05").words


@pytest.mark.parametrize("route", ["delete", "revert"])
def test_a_document_is_restored_however_it_was_removed(pages, base, tell, route):
    posted = tell(base, "note", "Ines")
    pages.post(route, (posted.document if route == "delete" else posted.action).id)
    assert state(posted.document) == "deleted"
    assert "Ines leads" in pages.post("restore", posted.document.id).words
    assert pages.post("restore", posted.document.id).status_code == 409


def test_a_form_past_its_limits_is_told_which(pages, base, settings):
    assert pages.post("paste", name="long", text="A line of words.\n\n" * 150_000).status_code == 200
    settings.DATA_UPLOAD_MAX_MEMORY_SIZE, settings.DATA_UPLOAD_MAX_NUMBER_FILES = 2**20, 1
    assert "more than 1 MB of text" in pages.post("paste", name="longer", text="x" * 2**21).words
    assert "more than 1 files" in pages.post("upload", uploads=[File("a.txt", b"A."), File("b.txt", b"B.")]).words
    assert base.documents.count() == 1


def test_all_failed_documents_of_one_base_are_retried_at_once(pages, base, actor, queued):
    add_file(base, actor, "page.html", b"<p>A new version.</p>")
    add_file(base, actor, "other.txt", b"Words.")
    add_file(create_base(None, "Another"), actor, "theirs.txt", b"Words.")
    Reading.objects.update(state="failed", error="The key is wrong.")
    assert "Retry all" in pages.get("documents", failed="").words
    assert "2 documents will be read again" in pages.post("retry_all").words
    assert [reading.state for reading in Reading.objects.order_by("id")] == ["failed", "queued", "queued", "failed"]
