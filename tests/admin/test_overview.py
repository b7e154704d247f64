"""The overview, the test of the model, and the language."""

from datetime import timedelta

from django.utils import timezone

from kb.llm.checking import run_check
from kb.models import JobState, ModelCheck
from tests.fixtures.phrases import things_to_align


def test_an_empty_base_says_what_to_do_first(pages_of, admin, viewer):
    assert "Upload files" in pages_of(admin).get("base").words
    assert "ask an editor" in pages_of(viewer).get("base").words


def test_what_waits_is_counted(pages, base, tell):
    tell(base, "two leads", "Ines", "Omar", valid_from="2024")
    words = pages.get("base").words
    assert "Conflicts 1" in words
    assert "1Documents 3Entities 2Facts" in words


def test_a_failed_job_says_why_and_is_retried_once(pages, base, tell):
    things_to_align(base)
    tell(base, "more", "Ines", property=None, phrase="dreamt up")
    JobState.objects.filter(kind="alignment").update(due_at=timezone.now() + timedelta(hours=1))
    assert "No model. Failed Retry" in pages.get("base").words
    assert "No model." not in pages.post("retry_job", "alignment").words
    assert pages.post("retry_job", "alignment").status_code == 409


def test_the_model_is_tested_outside_the_request(pages, endpoint):
    assert "Waiting for a worker" in pages.post("model_check").words
    assert not endpoint.requests
    endpoint.script({"ready": True})
    for _ in range(2):
        run_check(ModelCheck.objects.get().id)
    assert len(endpoint.requests) == 1
    response = pages.get("model_check")
    assert "answered in" in response.words
    assert "every 1s" not in response.text


def test_settings_say_where_text_goes_and_what_failed_but_never_a_key(pages, endpoint, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-hush")
    monkeypatch.setenv("OPENAI_BASE_URL", endpoint.url.replace("//", "//me:hush@"))
    endpoint.default = endpoint.error(404, "No such model for sk-hush")
    pages.post("model_check")
    run_check(ModelCheck.objects.get().id)
    response = pages.get("settings")
    assert "are sent to 127.0.0.1:" in response.words
    assert "The model did not answer." in response.words
    assert "hush" not in response.text
