"""Cases of the ledger's rules that are easy to get wrong."""

from tests.fixtures.ledger import said

TERN = "Tern/ship"


def test_a_rival_that_proves_firm_later_still_separates_two_stints(ledger):
    ledger.add("a", "2020-01-01", said("Ida", "commands", TERN))
    ledger.add("b", "2021-01-01", said("Jon", "commands", TERN, confidence=0.5))
    ledger.add("c", "2022-01-01", said("Ida", "commands", TERN))
    ledger.add("d", "2023-01-01", said("Jon", "commands", TERN))
    assert [span[0] for span in ledger.spans("Tern", at="2022-06")] == ["Ida"]
    assert [span[0] for span in ledger.spans("Tern", at="2023-06")] == ["Jon"]


def test_a_mention_during_or_after_temporary_cover_is_no_second_stint(ledger):
    ledger.add("a", "2020-01-01", said("Ida", "commands", TERN, "2020"))
    ledger.add("b", "2021-03-01", said("Jon", "commands", TERN, "2021-03", temporary=True))
    ledger.add("c", "2021-05-01", said("Ida", "commands", TERN))
    ledger.add("d", "2021-10-01", said("Jon", "commands", TERN, end="2021-08"))
    assert ledger.spans("Ida") == [("Ida", "Tern", "2020-01-01", "2021-02-28"), ("Ida", "Tern", "2021-09-01", "")]
    assert {fact["confidence"] for fact in ledger.facts()} == {1}


def test_a_return_in_the_year_of_leaving_is_not_ended_by_the_leaving(ledger):
    ledger.add("hired", "2018-01-01", said("Ida", "serves", TERN, "2018"))
    ledger.add("left", "2023-03-01", said("Ida", "serves", TERN, end="2023"))
    ledger.add("back", "2023-09-01", said("Ida", "serves", TERN, "2023-09-01"))
    assert ledger.fact("Ida", at="2025")["valid_from"] == "2023-09-01"


def test_an_ending_with_nothing_to_end(ledger):
    ledger.add("a", "2023-01-01", said("Ida", "serves", TERN, end="2019"), said("Jon", "serves", TERN, end="unknown"))
    assert ledger.spans() == [("Ida", "Tern", "2019-01-01", "2019-12-31"), ("Jon", "Tern", "", "")]


def test_an_undated_claim_only_adds_evidence_or_holds_from_its_recording(ledger):
    ledger.add("a", "2020-01-01", said("Ida", "serves", TERN, "2018", "2019"))
    ledger.add("b", None, said("Ida", "serves", TERN), said("Jon", "serves", TERN))
    assert (ledger.fact("Ida")["holds_to"], ledger.fact("Ida")["evidence_count"]) == ("2019-12-31", 2)
    assert ledger.fact("Jon")["holds_from"] == ledger.now().date().isoformat()


def test_many_rivals_on_the_same_days_conflict_only_with_their_neighbours(ledger):
    ledger.add("a", "2020-01-01", *(said(f"Sailor {n}", "commands", TERN, "2020") for n in range(6)))
    assert len(ledger.conflicts()) == 5
    assert all(fact["disputed"] for fact in ledger.facts())


def test_rivals_connect_through_both_ends(ledger):
    ledger.add("a", "2010-01-01", said("Ida", "married", "Jon", "2010"))
    ledger.add("b", "2020-01-01", said("Kai", "married", "Lee", "2020"))
    ledger.add("c", "2015-01-01", said("Ida", "married", "Lee", "2015"))
    assert [span[3] for span in ledger.spans()] == ["2014-12-31", "2019-12-31", ""]


def test_one_sentence_can_give_two_stints_and_one_can_be_rejected(ledger):
    quote = "Ida served on the Tern in 2015 and again in 2019."
    ledger.add("a", "2020-01-01", *(said("Ida", "serves", TERN, year, year, quote=quote) for year in ("2015", "2019")))
    ledger.act("reject", fact=ledger.fact(at="2015")["id"])
    assert ledger.fact()["valid_from"] == "2019"


def test_numbers_compare_as_numbers_and_keep_their_unit(ledger):
    ledger.add("a", "2020-01-01", said("Ida", "wage", "1500.00", unit="EUR"), said("Ida", "wage", "1.5e3", unit="eur"))
    ledger.add("b", "2021-01-01", said("Ida", "wage", "1500", unit="USD"))
    assert [(fact["value"], fact["unit"]) for fact in ledger.facts()] == [("1500", "EUR"), ("1500", "USD")]


def test_more_evidence_keeps_the_id_and_lists_the_first_twenty(ledger):
    ledger.add("first", "2020-01-01", said("Ida", "serves", TERN, "2020"))
    first = ledger.fact()
    ledger.add("more", "2021-01-01", *(said("Ida", "serves", TERN, quote=f"Log {n}.") for n in range(24)))
    fact = ledger.fact()
    assert (fact["id"], len(fact["evidence"]), fact["evidence_count"]) == (first["id"], 20, 25)


def test_an_end_outside_the_domain_is_flagged_until_the_hierarchy_admits_it(ledger):
    ledger.declare({"key": "flies", "domain": ["pilot"], "range": ["person"]})
    ledger.add("a", "2020-01-01", said("Ida/cook", "flies", TERN))
    assert ledger.fact()["flags"] == ["domain", "range"]
    ledger.declare(classes=[{"key": "cook", "parents": ["pilot"]}])
    assert ledger.fact()["flags"] == ["range"]


def test_the_first_and_last_days_of_the_calendar(ledger):
    ledger.add(
        "a", "0001-01-01", said("Ida", "commands", TERN, "0001", "9999"), said("Kai", "commands", TERN, end="unknown")
    )
    ledger.add("b", "9999-12-31", said("Jon", "commands", TERN, "9999-12-31", "9999-12-31", temporary=True))
    assert ledger.spans("Ida") == [("Ida", "Tern", "0001-01-01", "9999-12-30")]


def test_a_wage_ends_with_the_last_service_and_begins_again_with_the_next(ledger):
    ledger.add("pay", "2016-01-01", said("Ida", "wage", "10", "2016"))
    ledger.add("first", "2016-01-01", said("Ida", "serves", TERN, "2016", "2018"))
    second = ledger.add("second", "2018-06-01", said("Ida", "serves", "Skua/ship", "2019", "2020"))
    assert ledger.spans("Ida", "wage") == [("Ida", "10", "2016-01-01", "2020-12-31")]
    assert ledger.fact("Ida", "wage")["valid_to"] is None
    ledger.act("delete_document", document=second.document.id)
    ledger.add("back", "2023-01-01", said("Ida", "serves", TERN, "2023"), said("Ida", "wage", "10"))
    assert [span[2:] for span in ledger.spans("Ida", "wage")] == [("2016-01-01", "2018-12-31"), ("2023-01-01", "")]
    assert ledger.fact("Ida", "wage", at="2024")["confidence"] == 1


def test_a_roster_of_peers_is_succeeded_and_disputed_as_a_whole(ledger):
    ledger.add("roster", "2020-01-01", *(said(f"Sailor {n}", "commands", TERN) for n in range(4)))
    ledger.add("rumour", "2021-01-01", said("Jon", "commands", TERN, confidence=0.5))
    ledger.add("order", "2022-01-01", said("Kai", "commands", TERN))
    assert {(fact["holds_to"], fact["disputed"]) for fact in ledger.facts(at="2021")} == {("2021-12-31", True)}
    assert ledger.fact(at="2022")["disputed"] is False
