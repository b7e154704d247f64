import pytest

from kb.documents.dating import own_date

BODY = "\n\nMira Holt joined the board on 9 May 2011."


@pytest.mark.parametrize(
    "heading",
    [
        "MEMO\nFrom: Holt & Berg Harbour Ltd.\nDate: 5 July 2024\nSubject: Works due 1 March 2030",
        "# Harbour\n\n**Date:** July 5, 2024",
        "---\ntitle: Harbour\ndate: '2024-07-05'\n---",
        "Sent: Friday, July 5, 2024 9:14 AM",
        "Date: Fri, 5 Jul 2024 09:14:00 +0200",
        "date: 2024-07-05T09:14:00+02:00",
        "DATED 05.07.2024",
        "From: Mira | Date: 5 July 2024 | Ref: 12",
        "From: Mira Date: 5 July 2024",
        "Holt & Berg Harbour Ltd.\n4 Quay Street\n\n5th July 2024\n\nDear Jon,",
        "Quay agreement\n\nSigned on 5 July 2024",
        "Bergen, 5 July 2024",
        "# Board minutes, 5 July 2024",
        "# Harbour works (2024-07-05)",
        "Minutes of the board meeting held on 5 July 2024",
        "Note of 2024-07-05: Mira joined last month.",
        "BERGEN, July 5, 2024 -- Holt Ltd has a new treasurer.",
        "Amendment 2 to the lease dated 1 March 2020\n\nThis Amendment is made on 5 July 2024 between Holt and Berg.",
        "Harbour review, March 2024\nDate: 5 July 2024",
        "Date: 2024-07-05\nSubject: Fwd\n\n-----Original Message-----\nSent: 1 March 2020",
    ],
)
def test_the_heading_gives_the_date(heading):
    assert str(own_date(heading + BODY)) == "2024-07-05"


def test_it_keeps_its_precision():
    assert str(own_date("Staff newsletter, July 2024" + BODY)) == "2024-07"


@pytest.mark.parametrize(
    "heading",
    [
        "",
        "# Budget 2025",
        "# The office closes on 5 July 2024",
        "Deadline: 5 July 2024",
        "Start date: 5 July 2024",
        "Date of birth: 5 July 1980",
        "Project Quay, due 5 July 2024",
        "Amendment 2 to the lease dated 1 March 2020",
        "Re: your letter of 1 March 2020",
        "Subject: Summer party, 5 July 2024",
        "Leave plan, 1 July 2024 - 5 July 2024",
        "Date: yesterday",
        "Date: 31 February 2024",
        "Date: 2024-07-05; Name: Mira\nDate: 2024-08-01; Name: Jon",
        "Name: Mira; Date: 2024-07-05",
        "Mira Holt (born 5 July 1980) is a treasurer.",
        "The party is in the old boathouse.\n\nDate: 5 July 2024",
        "# Diary\n## 5 July 2024\nMira came by today.\n## 9 August 2024",
        "From: Jon\n\n---------- Forwarded message ---------\nDate: 1 March 2020",
    ],
)
def test_no_other_date_is_taken(heading):
    assert own_date(heading + BODY) is None


@pytest.mark.parametrize(
    ("body", "order", "expected"),
    [
        ("", "", "None"),
        ("", "dmy", "2024-04-03"),
        ("", "mdy", "2024-03-04"),
        ("It began on 25/01/2024.", "mdy", "2024-04-03"),
        ("It began on 01/25/2024.", "", "2024-03-04"),
    ],
)
def test_a_numeric_date_follows_the_document_then_the_base(body, order, expected):
    assert str(own_date(f"Date: 03/04/2024\n\n{body}", order)) == expected
