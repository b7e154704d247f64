"""The model is scripted, so these hold what code does with its choices, and say nothing of its quality."""

import json

from kb.ledger.actions import act
from kb.ledger.declarations import declare
from kb.ledger.queries import moment, spell_instant
from kb.models import Fact
from tests.fixtures.ledger import said
from tests.fixtures.talk import MILL, REED, picks, post

NOTHING = "The base has no record of that"


def test_an_answer_cites_its_facts_and_shows_its_dates(talk):
    assert talk("Who led Project Reed in June 2022?") == [
        "In June 2022: Ines Okoro.",
        "[1] Ines Okoro · leads · Project Reed (January 2021 to 5 March 2023)",
        "Dates used: true in June 2022, as the base knows it now.",
    ]
    (fact,) = talk.result.facts
    assert (talk.answer.facts, set(talk.answer.entities)) == (
        [fact["id"]],
        {fact["subject"]["id"], fact["object"]["id"]},
    )


def test_the_model_picks_the_property_where_words_leave_it_open_and_sees_no_name(talk, endpoint):
    lines = talk("Who steered Project Reed in 2022?", picks("leads"))
    assert "read as a question about “leads”" in lines[0] and lines[1] == "In 2022: Ines Okoro."
    assert '"Who steered Project X in DATE1?"' in endpoint.requests[0].text
    assert talk("Who steered Project Reed in 2022?", picks("advises"))[1].startswith(NOTHING)


def test_the_kinds_of_question(talk):
    for question, replies, opening in [
        ("Who leads Project Reed?", [], ": Omar Haddad."),
        ("Who has led Project Reed?", [], "Ines Okoro; Omar Haddad."),
        ("who led project reed before 2023", [], "Up to 31 December 2022: Ines Okoro."),
        ("Who led Project Reed in 2019?", [], f"{NOTHING} in 2019."),
        ("When did Omar Haddad take over Reed?", [], "From 6 March 2023 onwards."),
        ("Did Ines Okoro lead Project Reed in 2022?", [], "Yes, in 2022."),
        ("Does Ines Okoro lead Project Reed?", [], NOTHING),
        ("Does Ines Okoro lead Project Zebra?", [picks("leads")], "nothing under one of those names"),
        ("Does Ines Okoro report to Omar Haddad?", [], NOTHING),
        ("How many people worked for Corvid Mills in 2019?", [], "In 2019, the base knows of 1."),
        ("Who led Project Reed before Omar Haddad?", [], "Before that: Ines Okoro."),
        ("Who succeeded Ines Okoro?", [], "After that: Omar Haddad."),
        ("Who succeeded Omar Haddad?", [], "no record of a later one"),
        ("What does the lead of Project Reed earn?", [], ": 51,000 EUR."),
        ("Who is Ines Okoro?", [], "This is what the base has:"),
        ("Who leads Project Zebra?", [], "The base has no facts under that name."),
        ("Hello!", [], "I answer from this base's facts"),
        ("Sing me a song", [], "The base has nothing on that."),
        ("Who led Project Reed on 03/04/2022?", [], "can be read two ways"),
        ("2022年谁负责Project Reed？", [], "2022年"),
        ("Is Ines Okoro married to Omar Haddad?", [picks("something else")], "The base has nothing on that."),
        ("Who was the previous lead of Project Reed?", [], "Before that: Ines Okoro."),
        ("Whom did Omar Haddad replace?", [], "Before that: Ines Okoro."),
        ("Who employs Omar Haddad and Ines Okoro?", [], "Omar Haddad (Person):"),
    ]:
        talk.conversation = None
        assert opening in talk(question, *replies)[0], question


def test_the_model_picks_the_direction_where_words_leave_it_open(talk):
    assert talk("Who is senior to Omar Haddad?", picks("reports to"), picks("Person X reports"))[1].endswith("Okoro.")


def test_a_direction_that_the_model_got_wrong_hides_nothing(talk):
    lines = talk("Who is junior to Ines Okoro?", picks("reports to"), picks("Person X reports"))
    assert lines[2:4] == ["Instead, it has:", "[1] Omar Haddad · reports to · Ines Okoro (From 2020 onwards)"]


def test_follow_ups(talk):
    talk("Who leads Project Reed?")
    assert talk("And in 2022?")[0] == "In 2022: Ines Okoro."
    assert talk("Who came after her?")[0] == "After that: Omar Haddad."
    assert talk("And the budget?")[0].endswith(": 90,000 EUR.")
    assert '    "Project Reed/project budget 90000' in talk("Why?")[2]
    talk("Who leads Project Reed?")
    assert talk("Ever?")[0] == "Ines Okoro; Omar Haddad."
    assert talk("And now?")[0].endswith(": Omar Haddad.")
    assert talk("Since when?")[0] == "From 6 March 2023 onwards."
    assert talk("What does he earn?")[0].endswith(": 51,000 EUR.")
    assert talk("What about Ines Okoro?")[0].startswith(NOTHING)


def test_what_was_believed_before_a_correction(talk, firm, actor):
    before = spell_instant(moment(firm))
    fact = Fact.objects.current().get(property="leads", subject__name="Omar Haddad")
    act(firm, actor, {"kind": "correct", "fact": fact.id, "valid_from": "2022-09"})
    assert talk("Who led Project Reed in January 2023?")[0].endswith("Omar Haddad.")
    assert talk(f"Who led Project Reed in January 2023, as we knew it at {before}?")[0].endswith("Okoro.")
    lines = talk("Before the correction arrived, who did we think led Project Reed in January 2023?")
    assert lines[0].endswith("Okoro.") and "starts 2022-09" in lines[-2]
    assert talk("Before the handover came in, who led Project Reed in 2024?")[0].endswith("Okoro.")
    assert "no record of such a change" in talk("Who led Reed before the telegram arrived?")[0]
    changed = "\n".join(talk(f"What changed since {before}?"))
    assert "No longer believed: Omar Haddad · leads · Project Reed (From 6 March 2023 onwards)" in changed
    assert talk("What changed for Project Reed in 2022?")[0] == "This began or ended in 2022:"


def test_the_model_picks_the_clock_where_the_words_leave_it_open(talk):
    lines = talk("What did we think about who led Project Reed in 2022?", picks("We held"))
    assert lines[0].startswith("The base did not exist yet") and "2022-12-31" in lines[-1]


def test_a_dispute_is_told(talk, firm):
    post(firm, "report", "2021-03-01", said(REED, "budget", "95000", "2021-01", unit="EUR"))
    lines = talk("What is the budget of Project Reed?")
    assert lines[0].endswith("90,000 EUR; 95,000 EUR.") and lines[-2].startswith("This is disputed")


def test_a_name_that_fits_several_is_answered_for_each(talk, firm):
    post(
        firm,
        "hire",
        "2022",
        said("Omar Lind", "salary", "40000", "2022"),
        said("Omar Point/place", "located_in", "Kent/place"),
    )
    lines = talk("What does Omar earn?")
    assert [line for line in lines if line.endswith("(Person):")] == ["Omar Lind (Person):", "Omar Haddad (Person):"]
    assert talk("I mean Omar Lind")[0].endswith(": 40000.")


def test_chinese_names_are_found_without_spaces(talk, firm):
    post(firm, "任命", "2022", said("王小明", "leads", "海燕项目/project", "2022-05"))
    assert talk("2023年海燕项目的负责人是谁？")[1].startswith("[1] 王小明 · 负责 · 海燕项目 (")
    talk("王小明是海燕的负责人吗？")
    assert talk.answer.query["is_yes_or_no"] and talk.answer.query["others"] and talk.answer.facts


def test_a_value_can_be_what_is_known(talk, firm):
    pilot = said("Ines Okoro", "job_title", "1", "2020") | {"value": "Harbour Pilot"}
    post(firm, "roles", "2022", pilot, said("Dock Lease/contract", "expires", "2031-04-30"))
    assert talk("Who is the Harbour Pilot?")[0] == "Ines Okoro."
    assert talk("Which contracts expire in 2031?")[0].endswith(": Dock Lease.")


def test_passages_are_quoted_and_a_deleted_document_is_gone(talk, firm, actor, indexed):
    note = post(firm, "note", "2024", said("Zebra-771", "works_for", MILL, "2024"))
    indexed(firm)
    assert talk("What does the charter say about dogs?")[1] == "“Dogs are welcome on Fridays.” (charter)"
    before = spell_instant(moment(firm))
    act(firm, actor, {"kind": "delete_document", "document": note.document.id})
    assert "Zebra" not in "".join(talk("Who does Zebra-771 work for?"))
    assert talk(f"As of {before}, who does Zebra-771 work for?")[0].endswith(": Corvid Mills.")


def test_a_large_ontology_and_a_hub_keep_prompt_and_answer_small(talk, firm, actor, endpoint):
    declare(firm, actor, {"properties": [{"key": f"link_{n}", "description": "Long. " * 90} for n in range(300)]})
    post(firm, "staff", "2024", *(said(f"Hand {n}", "works_for", MILL, "2024") for n in range(40)))
    lines = talk("How many people are on the books of Corvid Mills?", picks("works for"))
    assert lines[1].endswith("knows of 42.") and lines[-2].startswith("There is more") and len(lines) == 24
    assert len(json.dumps(endpoint.requests[0].body)) < 2000
