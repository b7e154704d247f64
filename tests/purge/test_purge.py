"""What stays and what goes, the ways in, and work that is under way."""

from io import StringIO

import pytest
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.db import DatabaseError, connection, transaction
from django.urls import reverse

from config.tasks import tidy
from governance.governor.job import govern
from kb.alignment.job import alignment
from kb.ask.answers import store_answer
from kb.ask.tools.results import Result
from kb.documents.intake import add_file
from kb.errors import Changed, Invalid, NotFound, Refused
from kb.ledger.actions import act
from kb.ledger.sql import rows
from kb.ledger.write import Actor
from kb.llm.client import Model
from kb.models import Base, Document, Scope, Version
from kb.purge import history, purge
from kb.purge.files import removing_files
from kb.purge.words import Words
from kb.reading import jobs
from kb.tokens import issue_token
from tests.fixtures.ledger import Ledger, said
from tests.fixtures.pending import JOINED, reading_of
from tests.fixtures.phrases import phrased, post
from tests.fixtures.purging import files_with, tables_with

TERN = "Tern/ship"


def erase(source, posted):
    """As another process would: the caller's own base object does not learn of it."""
    action = purge(Base.objects.get(id=source.id), Actor(), posted.document.id)
    connection.check_constraints()
    return action


def test_the_end_that_it_drew_goes_from_the_past_too_and_the_log_keeps_only_the_purge(ledger):
    ledger.add("old", "2020-01-01", said("Ida", "commands", TERN, "2020"))
    new = ledger.add("new", "2022-01-01", said("Zed", "commands", TERN, "2022"))
    then = ledger.now()
    action = erase(ledger.base, new)
    assert ledger.spans() == ledger.spans(as_of=then) == [("Ida", "Tern", "2020-01-01", "")]
    assert list(ledger.base.actions.order_by("id").values_list("kind", flat=True)) == [
        "declare",
        "add_document",
        "purge",
    ]
    with pytest.raises(Invalid, match="cannot be reverted"):
        ledger.revert(action.id)
    with pytest.raises(NotFound):
        erase(ledger.base, new)
    with pytest.raises(DatabaseError), transaction.atomic():
        Version.objects.update(name="the triggers are back")


def test_a_shared_fact_keeps_only_what_the_other_document_said_and_its_spelling(ledger):
    first = ledger.add("first", "2021-01-01", said("IDA", "serves", TERN, "2017-03-04"))
    alone = ledger.now()
    ledger.add("second", "2022-01-01", said("Ida", "serves", TERN, "2019"))
    both = ledger.now()
    ledger.act("delete_document", document=first.document.id)
    erase(ledger.base, first)
    assert (ledger.facts(as_of=alone), ledger.entities(as_of=alone)) == ([], [])
    assert ledger.spans(as_of=both) == [("Ida", "Tern", "2019-01-01", "")]
    assert tables_with("2017-03-04") == set()


def test_a_date_set_only_to_settle_its_conflict_goes(ledger):
    ledger.add("old", "2020-01-01", said("Ida", "commands", TERN, "2020", "2025"))
    new = ledger.add("new", "2022-01-01", said("Zed", "commands", TERN, "2022-05-06"))
    ledger.act("close_old", conflict=ledger.conflicts()[0].id)
    then = ledger.now()
    erase(ledger.base, new)
    assert ledger.spans() == ledger.spans(as_of=then) == [("Ida", "Tern", "2020-01-01", "2025-12-31")]
    assert tables_with("2022-05-06") == set()


def test_entities_merged_through_its_name_stay_one_and_a_second_purge_takes_the_borrowed_name(ledger):
    own = ledger.add("own", "2020-01-01", said("Zedekiah", "serves", TERN))
    papers = {
        name: ledger.add(f"on {n}", "2020-01-01", said(name, "born", f"199{n}"))
        for n, name in enumerate(["Idaho", "Jonquil"])
    }
    merges = [ledger.act("merge", entity=ledger.entity(name), into=ledger.entity("Zedekiah")) for name in papers]
    then = ledger.now()
    erase(ledger.base, own)
    assert ledger.entity("Idaho") == ledger.entity("Jonquil")
    assert {fact["subject"]["name"] for fact in ledger.facts(as_of=then)} == {"Jonquil"}
    erase(ledger.base, papers["Jonquil"])
    assert tables_with("Zedekiah") == tables_with("Jonquil") == set()
    assert ledger.fact(as_of=then)["subject"]["name"] == "Idaho"
    ledger.revert(merges[0])


def test_a_split_that_took_its_name_takes_another(ledger):
    own = ledger.add("own", "2020-01-01", said("Zedekiah", "serves", TERN))
    other = ledger.add("other", "2020-01-01", said("Ida", "born", "1990"))
    ledger.act("merge", entity=ledger.entity("Ida"), into=ledger.entity("Zedekiah"))
    ledger.act("split", entity=ledger.entity("Zedekiah"), documents=[other.document.id])
    erase(ledger.base, own)
    assert (ledger.fact()["subject"]["name"], tables_with("Zedekiah")) == ("Ida", set())


def test_what_others_asserted_stays_without_what_it_replaced(ledger):
    own = ledger.add("own", "2020-01-01", said("Ida", "wage", "98765"))
    correct = said("Ida", "wage", "20")
    other = ledger.add("other", "2020-01-01", text=correct["quote"])
    ledger.act("assert", statement=correct, document=other.document.id, replaces=ledger.fact()["id"])
    ledger.act("assert", statement=said("Ida", "born", "1990"))
    erase(ledger.base, own)
    assert (sorted(fact["value"] for fact in ledger.facts()), tables_with("wage · 98765")) == (["1990", "20"], set())


def test_a_timeline_too_long_to_replay_in_full_keeps_its_evidence_stamps(ledger, monkeypatch):
    monkeypatch.setattr(history, "MOST_WORK", 10)
    ledger.add("first", "2020-01-01", said("Ida", "serves", TERN, "2019"))
    own, counts = ledger.add("own", "2020-01-01", said("Ida", "serves", TERN, "2019")), {}
    for number in range(5):
        ledger.add(f"repeat {number}", "2020-01-01", said("Ida", "serves", TERN, "2019"))
        counts[ledger.now()] = number + 2
    erase(ledger.base, own)
    assert {then: ledger.fact(as_of=then)["evidence_count"] for then in counts} == counts


def test_another_base_keeps_the_same_document(ledger):
    other = Ledger()
    posted, _ = (each.add("same", "2020-01-01", said("Ida", "serves", TERN)) for each in (ledger, other))
    before = other.facts()
    with pytest.raises(NotFound):
        erase(other.base, posted)
    erase(ledger.base, posted)
    assert (ledger.facts(), other.facts()) == ([], before)


def test_the_feed_tells_a_follower_to_start_again(base, tell, api, viewer):
    def feed(**query):
        return api(viewer).get(f"/api/kbs/{base.id}/feed", query).json()

    tell(base, "kept", "Ines")
    own = tell(base, "own", "Omar", project="Project Rush")
    earlier = feed()
    erase(base, own)
    again = feed(cursor=earlier["cursor"])
    assert (earlier["reset"], again["reset"], feed(as_of=earlier["results"][-1]["at"])["reset"]) == (False, True, True)
    assert {change["fact"]["subject"]["name"] for change in again["results"]} == {"Ines"}
    assert (feed(cursor=again["cursor"])["reset"], feed(cursor=again["cursor"])["results"]) == (False, [])


def test_files_left_by_a_crash_or_a_failing_storage_go_later(base, actor, settings, tmp_path, monkeypatch):
    settings.MEDIA_ROOT = tmp_path
    # In a test nothing commits, which is as if the process died just after.
    erase(base, add_file(base, actor, "zorvax.txt", b"Words of zorvax."))
    with monkeypatch.context() as patch:
        patch.setattr(default_storage, "delete", lambda name: (tmp_path / "missing" / name).unlink())
        removing_files.finish(base)
    assert "did not remove" in removing_files.describe(base)["error"] and files_with("zorvax")
    removing_files.retry(base)
    removing_files.finish(base)
    assert (files_with("zorvax"), tables_with("zorvax")) == ([], set())


def test_the_planners_samples_lose_its_words_even_where_a_table_is_left_empty(ledger):
    def sampled():
        return {table for (table,) in rows("SELECT tablename FROM pg_stats s WHERE s::text ILIKE '%%zorvax%%'")}

    own = ledger.add("Zorvax", "2020-01-01", said("Zorvax", "serves", TERN), said("Zorvax", "wage", "5"))
    connection.cursor().execute("ANALYZE kb_action, kb_statement, kb_identity")
    erase(ledger.base, own)
    assert sampled() >= {"kb_action", "kb_statement", "identity_plain"}
    tidy()
    assert sampled() == set()


def test_the_page_says_what_goes_and_needs_a_tick(base, tell, admin, signed_in):
    document, client = tell(base, "<b>own</b>", "Omar").document, signed_in(admin)
    url = reverse("admin:purge", args=[base.id, document.id])
    assert url in client.get(reverse("admin:document", args=[base.id, document.id])).text
    assert all(words in client.get(url).text for words in ("&lt;b&gt;own", "cannot be undone", "backups"))
    assert (client.post(url).status_code, Document.objects.count()) == (400, 1)
    assert "The document was purged." in client.post(url, {"understood": "on"}, follow=True).text
    action = base.actions.latest("id")
    assert (action.kind, action.user, Document.objects.count()) == ("purge", admin, 0)
    assert (
        reverse("admin:revert", args=[base.id, action.id]) not in client.get(reverse("admin:log", args=[base.id])).text
    )


def test_an_admins_agent_token_cannot_purge(base, tell, admin, client):
    url = f"/api/kbs/{base.id}/documents/{tell(base, 'own', 'Omar').document.id}/purge"
    secret = issue_token(admin, scope=Scope.AGENT)[1]
    assert client.post(url, headers={"Authorization": f"Bearer {secret}"}).status_code == 403


def test_the_command_asks_first_and_never_guesses(base, tell):
    first = tell(base, "own", "Omar").document
    tell(base, str(first.id), "Ines")
    for arguments, message in (
        (["own"], "Nothing was purged"),
        ([str(first.id), "--yes"], "Several"),
        (["x"], "no doc"),
    ):
        with pytest.raises(Refused, match=message):
            call_command("purge", *arguments, stdout=StringIO())
    call_command("purge", "own", "--yes", stdout=StringIO())
    assert list(base.documents.values_list("key", flat=True)) == [str(first.id)]


@pytest.fixture
def purged_in_flight(monkeypatch):
    """Purges the document between the model's first reply and whatever is done with it."""

    def arrange(base, posted):
        ask = Model.structured

        def structured(*arguments, **options):
            reply = ask(*arguments, **options)
            if Document.objects.filter(id=posted.document.id).exists():
                erase(base, posted)
            return reply

        monkeypatch.setattr(Model, "structured", structured)

    return arrange


def test_a_reading_in_flight_stores_nothing(base, actor, endpoint, purged_in_flight, transactional_db, caplog):
    endpoint.default = reading_of(JOINED)
    posted = add_file(base, actor, "note.txt", JOINED.encode())
    purged_in_flight(base, posted)
    assert jobs.read(posted.version.reading.id)
    assert (len(endpoint.requests), tables_with("Lund")) == (1, set())


def test_a_governor_batch_in_flight_stores_nothing(governed, purged_in_flight):
    posted = governed.add("own", "2024-01-05", "Zorvax is with Tarn.", "Zorvax | works_for | Tarn", confidence=0.6)
    purged_in_flight(governed.base, posted)
    assert (governed.run(action="confirm"), tables_with("zorvax")) == ([], set())
    assert len(governed.endpoint.requests) == 1 and govern.is_idle(governed.base)


def test_an_errata_run_in_flight_stores_nothing(ledger, rereader, purged_in_flight):
    purged_in_flight(ledger.base, ledger.add("own", "2020-01-01", said("Zorvax", "serves", TERN)))
    assert (rereader.run(), len(rereader.endpoint.requests), tables_with("zorvax")) == ([], 1, set())


def test_a_gloss_in_flight_stores_nothing(base, actor, endpoint, purged_in_flight):
    post(base, "kept", phrased("Ulla/person", "helps", "Project Fen/project", property="advises"))
    own = post(base, "own", phrased("Ulla/person", "helps", "Project Zorvax/project", property="advises"))
    act(base, actor, {"kind": "imply", "signature": base.signatures.get().id, "property": "job_title", "reads": True})
    endpoint.default = {"answers": [{"item": item, "target": "Helper", "class": None} for item in (1, 2)]}
    purged_in_flight(base, own)
    alignment.finish(base)
    assert (alignment.describe(base)["error"], tables_with("zorvax")) == ("", set())
    assert base.actions.filter(kind="gloss").count() == 1


def test_an_answer_in_flight_is_refused(base, tell):
    erase(base, tell(base, "own", "Omar"))
    with pytest.raises(Changed, match="purged"):
        store_answer(base, None, "Who?", Result(base.head, ["Omar"]))


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("ana  REY's file, not Diana Reyes'", "[purged]'s file, not Diana Reyes'"),
        ("据王小明说", "据[purged]说"),
        ("Ines Vale has a salary since 2024-01-17", "Ines Vale has a salary since 2024-01-17"),
        ("Ask \uff21na Rey", "[purged]"),
    ],
)
def test_erased_names_leave_free_text_unless_something_that_stays_has_them(base, tell, text, left):
    tell(base, "kept", "Ines Vale")
    words = Words(base)
    words.add(["Ana Rey", "王小明", "Ines", "Salary", "17"])
    assert words.redact(text) == left
