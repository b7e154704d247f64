"""What changed between two moments, and what is coming up."""

from datetime import date

import pytest
from django.urls import reverse

from kb.ask.changes import changes_between
from kb.ask.upcoming import coming_up, describe_upcoming
from kb.ledger.queries import spell_instant
from tests.fixtures.ledger import said


def test_the_changes_are_the_difference_of_the_two_moments_however_they_are_paged(ledger):
    moments = [ledger.now()]
    for step in (
        lambda: ledger.add("a", "2020", said("Ida", "commands", "Ark/ship", "2020"), said("Bo", "serves", "Ark/ship")),
        lambda: ledger.add("b", "2022", said("Cy", "commands", "Ark/ship", "2022")),
        lambda: ledger.act("reject", fact=ledger.fact("Cy")["id"]),
        lambda: ledger.act("merge", entity=ledger.entity("Bo"), into=ledger.entity("Ida")),
    ):
        step()
        moments.append(ledger.now())
    for index, since in enumerate(moments):
        for until in moments[index:]:
            found = []
            while page := changes_between(
                ledger.base, since, until, limit=1, before=found[-1].position if found else None
            ):
                found += page
            then, later = ({str(fact | {"id": 0}) for fact in ledger.facts(as_of=when)} for when in (since, until))
            differences = sorted((str(one.fact | {"id": 0}), one.added) for one in found)
            assert differences == sorted((fact, fact in later) for fact in then ^ later)
    merged = changes_between(ledger.base, *moments[-2:], entity_id=found_entity(ledger, "Bo", moments[-2]))
    assert [(one.added, one.fact["subject"]["name"], one.action.kind) for one in merged] == [
        (True, "Ida", "merge"),
        (False, "Bo", "merge"),
    ]


def found_entity(ledger, name, as_of):
    return ledger.entities(name, as_of)[0].entity_id


def test_the_api_pages_through_the_changes_with_who_made_them(api, admin, base, tell):
    since = spell_instant(tell(base, "charter", "Ines", valid_from="2023").action.at)
    tell(base, "handover", "Omar", date="2025")
    url, found = reverse("api-changes", args=[base.id], query={"since": since, "limit": 2}), []
    while url:
        page = api(admin).get(url).json()
        found, url = found + page["results"], page["next"]
    assert sorted((one["change"], one["fact"]["subject"]["name"], one["action"]["summary"]) for one in found) == [
        ("added", "Ines", "Added handover"),
        ("added", "Omar", "Added handover"),
        ("removed", "Ines", "Added handover"),
    ]


@pytest.mark.parametrize(
    ("route", "query", "where"),
    [
        ("changes", {"since": "lately"}, "since"),
        ("changes", {"since": "2021", "until": "2020"}, "since"),
        ("changes", {"since": "2020", "until": "soon"}, "until"),
        ("coming-up", {"days": 400}, "days"),
    ],
)
def test_a_bad_span_is_named(api, admin, base, route, query, where):
    response = api(admin).get(reverse(f"api-{route}", args=[base.id], query=query))
    assert (response.status_code, response.json()["where"]) == (400, where)


def test_coming_up_lists_starts_ends_and_due_dates_that_still_stand(ledger):
    ledger.declare({"key": "refit", "datatype": "date", "functional": True})
    ledger.add(
        "plan",
        "2029-06",
        said("Ida", "commands", "Ark/ship", "2020"),
        said("Bo", "commands", "Ark/ship", "2030-02"),
        said("Cy", "serves", "Ark/ship", "2020", "2030-02"),
        said("Di", "serves", "Ark/ship", "2030-04-02"),
        said("Ida", "won", "Cup/thing", "2030-03-03"),
        said("Ida", "wage", "2030"),
        said("Ark/ship", "refit", "2030-01-20", "2028"),
        said("Ark/ship", "refit", "2030-03", "2029"),
    )
    found = describe_upcoming(ledger.base, list(coming_up(ledger.base, date(2030, 1, 1))))
    assert [(one["date"], one["kind"], one["fact"]["subject"]["name"]) for one in found] == [
        ("2030-01-31", "ends", "Ida"),
        ("2030-02", "starts", "Bo"),
        ("2030-02", "ends", "Cy"),
        ("2030-03-03", "happens", "Ida"),
        ("2030-03", "due", "Ark"),
    ]


def test_the_api_pages_through_what_is_coming_up(api, admin, base, tell):
    tell(base, "plan", "Ines", "Omar", project=None, valid_from="9999-12-30")
    first = api(admin).get(reverse("api-coming-up", args=[base.id], query={"start": "9999-12", "limit": 1})).json()
    second = api(admin).get(first["next"]).json()
    assert {page["results"][0]["fact"]["subject"]["name"] for page in (first, second)} == {"Ines", "Omar"}
    assert second["next"] is None
