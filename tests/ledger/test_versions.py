import pytest

from kb.documents.versions import post_document, record_reading, state_of
from kb.errors import Invalid
from kb.ledger.drafts import DocumentDraft, ReadStatement
from tests.fixtures.ledger import said

TERN = "Tern/ship"
SERVES = said("Ida", "serves", TERN, "2020")


def test_the_same_text_changes_nothing(ledger):
    ledger.add("a", "2020-01-01", SERVES)
    before = ledger.now()
    assert ledger.add("a", "2020-01-01", SERVES).action is None
    assert ledger.now() == before


def test_the_same_text_with_another_date_corrects_the_date(ledger):
    ledger.add("a", "2020-01-01", said("Ida", "serves", TERN))
    assert ledger.add("a", "2021-01-01", said("Ida", "serves", TERN)).action.kind == "redate_document"
    assert ledger.fact()["holds_from"] == "2021-01-01"


def test_the_same_text_with_new_statements_loses_none(ledger):
    ledger.add("a", "2020-01-01", SERVES)
    more = said("Ida", "commands", TERN, quote=SERVES["quote"])
    draft = DocumentDraft(name="a", text=ledger.base.documents.get().version.text, statements=[more])
    post_document(ledger.base, ledger.actor, draft)
    assert sorted((fact["property"], fact["stale"]) for fact in ledger.facts()) == [
        ("commands", False),
        ("serves", False),
    ]


def test_a_quote_still_in_the_text_carries_over_though_it_is_wrapped_anew(ledger):
    ledger.add("a", "2020-01-01", SERVES)
    ledger.add("a", "2020-01-01", text=SERVES["quote"].replace(" ", "\r\n"))
    assert ledger.fact()["stale"] is False


def test_reverting_a_version_brings_back_the_one_before(ledger):
    ledger.add("a", "2020-01-01", said("Ida", "wage", "10", "2020"))
    second = ledger.add("a", "2020-01-01", said("Ida", "wage", "20", "2020"))
    ledger.revert(second.action.id)
    assert (ledger.fact()["value"], ledger.fact()["stale"]) == ("10", False)


def test_a_stale_fact_is_confirmed_with_a_quote_from_the_current_version(ledger):
    ledger.add("a", "2020-01-01", SERVES)
    ledger.add("a", "2020-01-01", text="Ida is of the Tern's crew.")
    with pytest.raises(Invalid, match="current version"):
        ledger.act("confirm", fact=ledger.fact()["id"], quote="Ida is captain.")
    confirmation = ledger.act("confirm", fact=ledger.fact()["id"], quote="of the Tern's crew")
    assert (ledger.fact()["stale"], [e["quote"] for e in ledger.fact()["evidence"]]) == (False, ["of the Tern's crew"])
    ledger.revert(confirmation)
    assert ledger.fact()["stale"] is True


def test_a_confirmation_without_a_quote_lasts_until_the_next_version(ledger):
    ledger.add("a", "2020-01-01", SERVES)
    ledger.add("a", "2020-01-01", text="Second.")
    ledger.act("confirm", fact=ledger.fact()["id"])
    assert ledger.fact()["stale"] is False
    ledger.add("a", "2020-01-01", text="Third.")
    assert ledger.fact()["stale"] is True


@pytest.mark.parametrize(("date", "start"), [("2019-03-10", "2019-02"), (None, None)])
def test_relative_words_follow_a_corrected_date_and_written_ones_stay(ledger, date, start):
    relative = said("Ida", "serves", TERN, start, from_words="last month")
    written = said("Jon", "serves", TERN, "2018-05", from_words="May 2018")
    text = relative["quote"] + written["quote"]
    posted = post_document(ledger.base, ledger.actor, DocumentDraft(name="note", date=date, text=text))
    record_reading(posted.version, [ReadStatement(**relative), ReadStatement(**written)])
    before = ledger.now()
    ledger.act("redate_document", document=posted.document.id, date="2021-07-04")
    assert [ledger.fact(name)["valid_from"] for name in ("Ida", "Jon")] == ["2021-06", "2018-05"]
    assert ledger.fact("Jon")["evidence"][0]["document"]["date"] == "2021-07-04"
    assert ledger.fact("Jon", as_of=before)["evidence"][0]["document"]["date"] == date


def test_reading_again_does_not_bring_back_a_retracted_claim(ledger):
    posted = post_document(ledger.base, ledger.actor, DocumentDraft(name="a", date="2020", text=SERVES["quote"]))
    assert state_of(posted.document) == "queued"
    record_reading(posted.version, [ReadStatement(**SERVES)])
    ledger.act("reject", fact=ledger.fact()["id"])
    record_reading(posted.version, [ReadStatement(**said("Ida/pilot", "serves", TERN, "2021", quote=SERVES["quote"]))])
    assert ledger.facts() == []


def test_a_replaced_value_stays_replaced_through_later_versions(ledger):
    for value, start in (("100", "2020"), ("200", "2020"), ("300", "2021")):
        ledger.add("sheet", "2020-01-01", said("Ida", "wage", value, start))
    assert [(fact["value"], fact["stale"]) for fact in ledger.facts()] == [("200", True), ("300", False)]


@pytest.mark.parametrize("spelling", ["1000", "100,000"])
def test_a_quote_does_not_survive_inside_a_longer_number(ledger, spelling):
    ledger.add("a", "2020-01-01", said("Ida", "wage", "100", quote="Ida earns 100"))
    ledger.add("a", "2020-01-01", said("Ida", "wage", spelling.replace(",", ""), quote=f"Ida earns {spelling}"))
    assert ledger.fact()["value"] == spelling.replace(",", "")


def test_a_corrected_unit_under_the_same_text_is_taken(ledger):
    for unit in ("EUR", "USD"):
        ledger.add("a", "2020-01-01", said("Ida", "wage", "100", unit=unit))
    assert ledger.fact()["unit"] == "USD"


def test_a_rejection_stays_with_its_period_when_the_same_quote_yields_more(ledger):
    def stints(*years):
        return (said("Ida", "serves", TERN, year, year, quote="Ida served several times.") for year in years)

    ledger.add("a", "2020-01-01", *stints("2010", "2015"))
    ledger.act("reject", fact=ledger.fact(at="2015")["id"])
    ledger.add("a", "2020-01-01", *stints("2001", "2010", "2015"), text="Revised.")
    assert [fact["valid_from"] for fact in ledger.facts()] == ["2001", "2010"]
