"""What is reviewed, in what order, in how many requests, and what a bad reply leaves."""

import threading

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from errata import due, protocol
from errata.account import totals
from errata.flags import unreviewed
from errata.job import errata
from errata.models import Account, Verdict
from errata.run import review
from kb.agents import MOST_FAILURES
from kb.alignment.job import alignment
from kb.documents.intake import add_file
from kb.documents.versions import post_document, record_reading
from kb.ledger.drafts import DocumentDraft, ReadStatement
from kb.ledger.write import Actor
from kb.models import JobState, Reading, Role
from kb.ontology.store import ontology_of
from kb.switches import save_settings
from tests.fixtures.errata import numbered
from tests.fixtures.ledger import said

SERVES = said("Ida", "serves", "Gull/ship")


def crew(count):
    return [said(f"Hand {number:03}", "serves", "Gull/ship") for number in range(count)]


def keep_all(request):
    return {"verdicts": [{"fact": number, "verdict": "keep"} for number in numbered(request)]}


def test_one_query_flags_the_shape_of_facts_and_puts_them_first(ledger):
    ledger.declare({"key": "steers", "domain": ["thing"], "range": ["ship"]}, {"key": "cooks", "domain": ["cook"]})
    statements = [
        said("Ida/pilot", "steers", "Gull/ship"),
        said("Ida/pilot", "cooks", "Bo"),
        said("Ida/pilot", "steers", "Bo"),
        said("Zed", "serves", "Gull/ship", quote="Somebody serves."),
        said("Robert", "serves", "Gull/ship", quote="BOB  serves.")
        | {"subject": {"name": "Robert", "class": "person", "other_names": ["Bob serves"]}},
        said("Bo", "born", "1990"),
        said("Ida/pilot", "born", "9 days after the storm"),
    ]
    text = "\n".join(each["quote"] for each in statements)
    version = post_document(ledger.base, Actor(), DocumentDraft(name="log", text=text)).version
    record_reading(version, [ReadStatement(**each) for each in statements])
    ledger.now()
    ontology = ontology_of(ledger.base)
    with CaptureQueriesContext(connection) as queries:
        items, count = unreviewed(version, ontology, 40)
    assert [bool(item.flags) for item in items] == [True] * 4 + [False] * 3
    assert {(item.said.subject.name, item.said.property): item.flags for item in items[:4]} == {
        ("Ida", "cooks"): ["domain"],
        ("Ida", "steers"): ["range"],
        ("Zed", "serves"): ["name_absent"],
        ("Ida", "born"): ["no_date"],
    }
    # The second loads the statements that the first found.
    assert (count, sum("kb_" in query["sql"] for query in queries)) == (7, 2)


def test_a_run_has_two_batches_and_the_rest_stays_due(ledger, rereader, endpoint):
    ledger.add("crew", "2024", *crew(45))
    endpoint.default = keep_all
    due.catch_up(ledger.base)
    review([rereader.account().id])
    assert [len(numbered(request)) for request in endpoint.requests] == [20, 20]
    assert rereader.account().due
    rereader.run()
    account = rereader.account()
    assert (account.due, account.sampled, account.requests, account.prompt_tokens) == (False, 45, 3, 300)
    assert Verdict.objects.filter(kind="keep").count() == totals(ledger.base)["verdicts"]["keep"]["kept"] == 45


def test_documents_are_asked_about_together_and_a_bad_reply_holds_up_no_other(ledger, rereader, endpoint):
    for number, statement in enumerate(crew(3)):
        ledger.add(f"log {number}", "2024", statement)
    together = threading.Barrier(3, timeout=30)

    def reply(request):
        if len(endpoint.requests) <= 3:
            together.wait()
        return {"verdicts": []} if "Hand 001" in numbered(request)[1] else keep_all(request)

    endpoint.default = reply
    rereader.once()
    accounts = Account.objects.order_by("document").values_list("due", "sampled", "requests")
    assert list(accounts) == [(False, 1, 1), (True, 0, 1), (False, 1, 1)]


def test_a_document_that_the_endpoint_always_refuses_holds_up_no_later_one(ledger, rereader, endpoint, settings):
    settings.FACTLEDGER_REQUESTS_IN_FLIGHT = 2
    for number, statement in enumerate(crew(4)):
        ledger.add(f"log {number}", "2024", statement)
    refusal = endpoint.error(400, "Not that one.")
    endpoint.default = lambda request: refusal if "Hand 000" in numbered(request)[1] else keep_all(request)
    rereader.once()
    assert list(Account.objects.order_by("document").values_list("due", flat=True)) == [True, False, False, False]
    assert "Not that one" in errata.describe(ledger.base)["error"]


def test_a_fact_is_reviewed_once_whatever_is_recomputed(ledger, rereader, endpoint):
    commands = said("Ida", "commands", "Gull/ship", "2020")
    ledger.add("log", "2020", commands)
    rereader.run()
    ledger.add("later", "2022", said("Bo", "commands", "Gull/ship", "2022"))
    ledger.add("log", "2020", commands, SERVES, text="A second version.")
    rereader.run()
    asked = [line for request in endpoint.requests for line in numbered(request).values()]
    assert sorted(line.partition(" | G")[0] for line in asked) == ["Bo | commands", "Ida | commands", "Ida | serves"]
    ledger.revert(ledger.revert(ledger.base.actions.latest("id").id))
    rereader.run()
    assert len(endpoint.requests) == 3


def test_imports_and_what_people_decided_are_left_alone_and_nothing_is_asked(ledger, rereader, endpoint):
    add_file(ledger.base, Actor(), "crew.csv", b"subject,subject_class,property,value\nCy,person,wage,10\n")
    ledger.act("assert", statement=said("Di", "wage", "5"))
    ledger.add("log", "2024", SERVES, said("Di", "wage", "5"))
    ledger.act("confirm", fact=ledger.fact("Ida")["id"])
    deleted = ledger.add("gone", "2024", said("Bo", "wage", "7")).document
    ledger.act("delete_document", document=deleted.id)
    assert len(ledger.facts()) == 3
    assert rereader.run() == []
    assert endpoint.requests == []
    assert not errata.has_work(ledger.base)


def test_a_fact_that_a_revert_or_a_binding_brings_is_due(ledger, rereader, endpoint, monkeypatch):
    monkeypatch.setattr(alignment, "has_work", lambda base: False)
    loose = said("Bo", "serves", "Tern/ship") | {"property": None, "phrase": "sails in"}
    ledger.add("log", "2024", SERVES, loose)
    rejection = ledger.act("reject", fact=ledger.fact("Ida")["id"])
    rereader.run()
    assert endpoint.requests == []
    ledger.act("bind", signature=ledger.base.statements.get(phrase="sails in").signature_id, property="serves")
    rereader.run()
    assert list(numbered(endpoint.requests[0]).values()) == ["Bo | serves | Tern"]
    ledger.revert(rejection)
    rereader.run()
    assert list(numbered(endpoint.requests[1]).values()) == ["Ida | serves | Gull"]


def test_it_has_its_own_switch_and_waits_for_reading(ledger, rereader, endpoint):
    ledger.add("log", "2024", SERVES)
    save_settings(ledger.base, errata=False)
    assert not rereader.once()
    save_settings(ledger.base, errata=True, governor=False)
    post_document(ledger.base, Actor(), DocumentDraft(name="unread", text="Words."))
    assert not rereader.once()
    Reading.objects.update(state="done")
    rereader.run()
    assert len(endpoint.requests) == 1


def test_the_parser_gives_each_fact_one_verdict_and_believes_no_malformed_row():
    items = ["first", "second"]
    rows = [
        {"verdict": "add", "subject": "Early"},
        {"fact": 1, "verdict": "keep"},
        {"fact": 1, "verdict": "retract"},
        {"fact": 3, "verdict": "retract"},
        {"fact": True, "verdict": "retract"},
        {"fact": 2, "verdict": "delete"},
        {"verdict": "retract"},
        "retract 2",
        {"fact": 2, "verdict": "retract", "quote": ["a list"]},
        {"fact": 2, "verdict": "revise", "object": 5},
        {"verdict": "add", "subject": "Late"},
    ]
    opinions = protocol.parse_rows(rows, items)
    assert [(each.item, each.row.verdict, each.is_early) for each in opinions.given] == [
        (None, "add", True),
        ("first", "keep", False),
        ("second", "revise", False),
        (None, "add", False),
    ]
    assert opinions.malformed == 7


def test_a_fact_that_the_reply_leaves_out_is_asked_again(ledger, rereader, endpoint):
    ledger.add("crew", "2024", *crew(2))
    endpoint.script({"verdicts": [{"fact": 2, "verdict": "keep"}, {"fact": 1}]})
    rereader.run()
    first, second = map(numbered, endpoint.requests)
    assert second == {1: first[1]}
    assert (rereader.account().malformed, rereader.account().sampled) == (1, 2)


@pytest.mark.parametrize("reply", ["I cannot say.", {"verdicts": []}])
def test_an_unreadable_reply_is_retried_a_bounded_number_of_times(ledger, rereader, endpoint, reply):
    ledger.add("log", "2024", SERVES)
    endpoint.default = reply
    rereader.once()
    assert "Waiting to try again" in JobState.objects.get(kind="errata").note
    while rereader.once():
        assert rereader.account().failures <= MOST_FAILURES
    assert (Verdict.objects.count(), rereader.account().due) == (0, True)
    assert rereader.account().requests == len(endpoint.requests) >= MOST_FAILURES
    assert errata.describe(ledger.base)["status"] == "failed"

    endpoint.default = keep_all
    ledger.add("other", "2024", *crew(1))
    rereader.once()
    assert Verdict.objects.count() == 1
    errata.retry(ledger.base)
    rereader.run()
    assert Verdict.objects.count() == 2


def test_usage_that_is_not_reported_is_not_zero(ledger, rereader, endpoint):
    ledger.add("log", "2024", SERVES)
    endpoint.script(lambda request: endpoint.completion(keep_all(request), usage=None))
    rereader.run()
    found = totals(ledger.base)
    assert [found[name] for name in ("requests", "unreported", "prompt_tokens")] == [1, 1, None]


def test_of_a_long_document_only_the_passages_around_the_quotes_are_sent(ledger, rereader, endpoint):
    filler = "The sea was calm and nothing happened. " * 2000
    statements = crew(20)
    text = "Log of the Gull. " + "".join(f"{filler}{each['quote']} " for each in statements)
    post_document(ledger.base, Actor(), DocumentDraft(name="log", text=text, statements=statements))
    rereader.run()
    sent = endpoint.requests[0].text.partition("from here to the end:\n")[2]
    assert sent.startswith("Log of the Gull.")
    assert all(each["quote"] in sent for each in statements)
    assert len(sent) < protocol.MOST_CHARACTERS + 200


def test_a_document_that_is_too_long_holds_up_no_other_and_shows_on_the_overview(
    ledger, rereader, endpoint, signed_in, outsider
):
    ledger.base.members.create(user=outsider, role=Role.EDITOR)
    ledger.add("log", "2024", SERVES)
    ledger.add("other", "2024", *crew(1))
    endpoint.default = lambda request: endpoint.error(413) if "Ida" in request.text else keep_all(request)
    for _attempt in range(MOST_FAILURES):
        rereader.once()
    assert (Verdict.objects.count(), due.given_up(ledger.base).count()) == (1, 1)
    assert "retry-errata" in signed_in(outsider).get(reverse("admin:base", args=[ledger.base.id])).text
