import pytest

from kb.errors import Changed, Invalid, NotFound
from tests.fixtures.ledger import Ledger, said

TERN = "Tern/ship"


def test_a_corrected_end_takes_in_claims_that_open_after_it(ledger):
    ledger.add("a", "2020-01-01", said("Ida", "serves", TERN, "2020"))
    ledger.add("b", "2023-01-01", said("Ida", "serves", TERN))
    ledger.act("correct", fact=ledger.fact()["id"], valid_to="2021-06")
    assert ledger.spans() == [("Ida", "Tern", "2020-01-01", "2021-06-30")]


def test_a_corrected_start_beats_a_later_repeat_of_the_wrong_one(ledger):
    ledger.add("a", "2020-01-01", said("Ida", "commands", TERN, "2020-01"))
    ledger.add("b", "2020-06-01", said("Jon", "commands", TERN, "2020-06"))
    ledger.act("correct", fact=ledger.fact("Ida")["id"], valid_from="2021")
    ledger.add("c", "2022-01-01", said("Ida", "commands", TERN, "2020-01"))
    assert ledger.spans("Ida") == [("Ida", "Tern", "2021-01-01", "")]


def test_a_correction_is_refused_or_skipped_when_it_would_end_before_it_starts(ledger):
    ledger.add("a", "2020-01-01", said("Ida", "serves", TERN, "2020", "2021"))
    with pytest.raises(Invalid, match="before it starts"):
        ledger.act("correct", fact=ledger.fact()["id"], valid_from="2023")
    longer = ledger.act("correct", fact=ledger.fact()["id"], valid_to="2025")
    ledger.act("correct", fact=ledger.fact()["id"], valid_from="2023")
    assert ledger.spans() == [("Ida", "Tern", "2023-01-01", "2025-12-31")]
    ledger.revert(longer)
    assert ledger.spans() == [("Ida", "Tern", "2020-01-01", "2021-12-31")]


def test_a_wrong_end_can_be_lifted_or_made_unknown(ledger):
    ledger.add("a", "2020-01-01", said("Ida", "serves", TERN, "2020"))
    ledger.add("b", "2022-01-01", said("Ida", "serves", TERN, end="2021"))
    ledger.act("correct", fact=ledger.fact()["id"], ongoing=True)
    assert (ledger.fact()["valid_to"], ledger.fact()["holds_to"]) == (None, None)
    ledger.act("correct", fact=ledger.fact()["id"], valid_to="unknown")
    assert "2022" < ledger.fact()["holds_to"] < ledger.now().date().isoformat()


@pytest.mark.parametrize(
    ("date", "old_start", "new"),
    [
        ("2020-01-01", "2020", said("Jon", "commands", TERN, "2020")),
        (None, "2020", said("Jon", "commands", TERN)),
        ("2022-01-01", "2020", said("Jon", "commands", TERN, "2022", confidence=0.5)),
        ("2019-01-01", "2018", said("Jon", "commands", TERN, "2019")),
        ("2023-01-01", "2020", said("Jon", "commands", TERN, end="2022")),
    ],
    ids=["simultaneous", "undated", "low_confidence", "backdated", "overlap"],
)
@pytest.mark.parametrize("kind", ["close_old", "keep_both", "reject_new"])
def test_each_action_settles_each_kind_of_conflict(ledger, request, kind, date, old_start, new):
    ledger.add("a", "2020-01-01", said("Ida", "commands", TERN, old_start))
    ledger.add("b", date, new)
    (conflict,) = ledger.conflicts()
    assert conflict.reason in request.node.name
    ledger.act(kind, conflict=conflict.id)
    assert ledger.conflicts() == []
    with pytest.raises(Changed):
        ledger.act(kind, conflict=conflict.id)


def test_a_timeless_fact_has_no_dates_to_correct(ledger):
    ledger.add("a", "2020-01-01", said("Ida", "born", "1990"), said("Ida", "born", "1991"))
    with pytest.raises(Invalid, match="every day"):
        ledger.act("close_old", conflict=ledger.conflicts()[0].id)


def test_a_revision_is_one_action(ledger):
    ledger.add("a", "2020-01-01", said("Ida", "wage", "10", "2020"))
    revision = ledger.act("assert", statement=said("Ida", "wage", "100", "2020"), replaces=ledger.fact()["id"])
    assert (ledger.fact()["value"], ledger.fact()["evidence"][0]["document"]) == ("100", None)
    ledger.revert(revision)
    assert ledger.fact()["value"] == "10"


def test_one_documents_claim_can_be_rejected_alone(ledger):
    first = ledger.add("a", "2020-01-01", said("Ida", "serves", TERN))
    ledger.add("b", "2022-01-01", said("Ida", "serves", TERN))
    ledger.act("reject", fact=ledger.fact()["id"], document=first.document.id)
    assert ledger.fact()["holds_from"] == "2022-01-01"


def test_an_action_lies_dormant_while_its_claims_do_not_count(ledger):
    posted = ledger.add("a", "2020-01-01", said("Ida", "serves", TERN, confidence=0.5))
    ledger.act("confirm", fact=ledger.fact()["id"])
    deletion = ledger.act("delete_document", document=posted.document.id)
    ledger.add("b", "2020-01-01", said("Ida", "serves", TERN, confidence=0.5))
    assert ledger.fact()["confidence"] == 0.5
    ledger.revert(deletion)
    assert ledger.fact()["confidence"] == 1


def test_an_action_stays_off_while_any_revert_of_it_is_on(ledger):
    addition = ledger.add("a", "2020-01-01", said("Ida", "serves", TERN)).action.id
    restoration = ledger.revert(ledger.revert(addition))
    again = ledger.revert(addition)
    ledger.revert(restoration)
    ledger.revert(again)
    assert ledger.facts() == []


def test_nothing_of_another_base_can_be_named(ledger):
    other = Ledger()
    posted = other.add("a", "2020-01-01", said("Ida", "commands", TERN), said("Jon", "commands", TERN))
    for kind, arguments in {
        "confirm": {"fact": other.fact("Ida")["id"]},
        "keep_both": {"conflict": other.conflicts()[0].id},
        "merge": {"entity": other.entity("Ida"), "into": other.entity("Jon")},
        "delete_document": {"document": posted.document.id},
        "revert": {"action": posted.action.id},
    }.items():
        with pytest.raises(NotFound):
            ledger.act(kind, **arguments)


def test_an_end_can_be_corrected_to_before_a_later_stated_start(ledger):
    ledger.add("a", "2020-05-01", said("Ida", "serves", TERN))
    ledger.add("b", "2021-06-15", said("Ida", "serves", TERN, "2021-03"))
    ledger.act("correct", fact=ledger.fact()["id"], valid_to="2020-12")
    assert ledger.spans() == [("Ida", "Tern", "2020-05-01", "2020-12-31")]


def test_an_end_corrected_to_before_its_document_ends_the_earlier_fact(ledger):
    ledger.add("a", "2020-01-01", said("Ida", "serves", TERN, "2020", "2021-06"))
    ledger.add("footer", "2022-09-01", said("Ida", "serves", TERN))
    ledger.act("correct", fact=ledger.fact(at="2023")["id"], valid_to="2021")
    assert ledger.spans() == [("Ida", "Tern", "2020-01-01", "2021-12-31")]


def test_the_later_of_two_corrections_beats_a_repeat_of_the_wrong_start(ledger):
    ledger.add("a", "2020-01-01", said("Ida", "commands", TERN, "2020"))
    for start in ("2021", "2022"):
        ledger.act("correct", fact=ledger.fact()["id"], valid_from=start)
    ledger.add(
        "b", "2020-01-01", said("Jon", "commands", TERN, "2021-06", "2021-09"), said("Ida", "commands", TERN, "2020")
    )
    assert ledger.spans("Ida") == [("Ida", "Tern", "2022-01-01", "")]


def test_a_correction_beats_a_lapse(ledger):
    ledger.add("a", "2020-01-01", said("Ida", "serves", TERN, "2020", "2021"), said("Ida", "wage", "10"))
    ledger.act("correct", fact=ledger.fact("Ida", "wage")["id"], valid_to="2022-03")
    assert ledger.fact("Ida", "wage")["holds_to"] == "2022-03-31"
