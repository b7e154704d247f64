import json
from io import StringIO

import pytest
from django.core.management import call_command
from django.urls import reverse

from kb.admin.chat import STREAM
from kb.llm import config
from kb.models import Answer, Fact, Pending
from tests.fixtures.ledger import said
from tests.fixtures.pending import JOINED, reading_of
from tests.fixtures.talk import REED, picks, post

WHO = "Who steers Project Reed?"


def asking(client, base, question=WHO, **more):
    return client.post(f"/api/kbs/{base.id}/chat", {"question": question, **more})


def page(base, **query):
    return reverse("admin:chat", args=[base.id], query=query)


def streamed(client, url, question=WHO):
    reply = client.post(url, {"q": question}, headers={"Accept": STREAM})
    return [json.loads(line) for line in reply.streaming_content]


def test_a_conversation_is_its_users_alone(firm, api, signed_in, viewer, admin, endpoint):
    endpoint.script(picks("leads"))
    first = asking(api(viewer), firm).json()
    assert first["facts"][0]["evidence"][0]["document"]["name"] == "handover"
    following = {"question": "And in 2022?", "conversation": first["conversation"]}
    assert asking(api(viewer), firm, **following).json()["at"] == "2022"
    assert asking(api(admin), firm, **following).status_code == 404
    assert signed_in(admin).get(page(firm, conversation=first["conversation"])).status_code == 404
    assert WHO not in signed_in(admin).get(page(firm)).text
    assert WHO in signed_in(viewer).get(page(firm)).text


def test_a_failure_is_an_error_and_never_an_answer(firm, api, signed_in, viewer, endpoint):
    client = api(viewer)
    assert [asking(client, firm, text).status_code for text in (" ", "x" * 501, "a\0b")] == [400] * 3
    endpoint.script(*["Zed leads it."] * 3)
    assert asking(client, firm).status_code == 502
    endpoint.default = endpoint.error(503)
    assert asking(client, firm).status_code == 503
    assert "busy or failing" in streamed(signed_in(viewer), page(firm))[-1]["error"]
    type(firm).objects.update(daily_token_budget=0)
    assert asking(client, firm).status_code == 429
    assert not Answer.objects.exists()


def test_remembering_makes_a_pending_fact_for_editors_only(base, api, viewer, editor, endpoint):
    endpoint.default = reading_of(JOINED)
    words = f"Remember that {JOINED}"
    assert asking(api(viewer), base, words).status_code == 403
    assert "not a fact yet" in asking(api(editor), base, words).json()["text"]
    assert (Pending.objects.get().via, Fact.objects.count()) == ("chat", 0)


def test_the_page_streams_the_wait_for_the_model_and_then_the_answer(firm, signed_in, viewer, endpoint, monkeypatch):
    found = config.endpoint
    monkeypatch.setattr(config, "endpoint", lambda report: (report("Fetching the model: 40%"), found(report))[1])
    post(firm, "<i>memo</i>", "2025", said("<b>Pia<b>", "leads", REED, "2025"))
    endpoint.script(picks("leads"))
    waiting, _reading, answered = streamed(signed_in(viewer), page(firm))
    assert "Fetching the model: 40%" in waiting["progress"]
    assert "&lt;b&gt;Pia" in answered["html"] and "<i>" not in answered["html"] and "?quote=" in answered["html"]
    assert [list(event) for event in streamed(signed_in(viewer), page(firm), "Who leads Reed?")] == [["html", "url"]]
    assert answered["html"].strip() in signed_in(viewer).get(answered["url"]).text


def test_a_long_conversation_costs_no_more_queries(talk, firm, signed_in, admin, django_assert_max_num_queries):
    talk(WHO, picks("leads"))
    for year in range(2021, 2026):
        talk(f"And in {year}?")
    client = signed_in(admin)
    with django_assert_max_num_queries(14):
        assert client.get(page(firm, conversation=talk.conversation)).text.count("<details>") >= 7


@pytest.mark.parametrize(
    ("question", "site", "starts"),
    [(WHO, "same-origin", True), (WHO, "cross-site", False), ("Remember that x", "none", False)],
)
def test_a_link_starts_only_a_question_and_only_from_here(base, signed_in, admin, question, site, starts):
    text = signed_in(admin).get(page(base, q=question), headers={"Sec-Fetch-Site": site}).text
    assert (f'value="{question}"' in text, "data-starts" in text) == (True, starts)


@pytest.mark.browser
def test_asking_and_following_up_by_keyboard(tab, firm, endpoint):
    endpoint.script(picks("leads"))
    tab.goto(page(firm, q=WHO))
    tab.get_by_text("Omar Haddad.").wait_for()
    tab.keyboard.type("And in 2022?\n")
    tab.get_by_text("[1] Ines Okoro").click()
    tab.get_by_role("link", name="charter").click()
    assert "Ines Okoro leads" in tab.locator("#quote").inner_text()


def test_the_command_indexes_what_is_waiting(firm):
    call_command("ask", "What does the charter say about dogs?", stdout=(out := StringIO()))
    assert "Dogs are welcome on Fridays." in out.getvalue()


def test_the_command_prints_quotes_and_follows_up(firm, endpoint):
    endpoint.script(picks("leads"))
    call_command("ask", WHO, "--then", "And in 2022?", stdout=(out := StringIO()))
    assert "(handover, 2023-03-01)" in out.getvalue() and "In 2022: Ines Okoro." in out.getvalue()
