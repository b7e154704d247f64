from datetime import date

import pytest

from kb.documents import limits
from kb.documents.intake import add_file, add_text
from kb.errors import Invalid
from kb.ledger.drafts import DocumentDraft
from kb.models import Document, Fact, Reading, Statement
from tests.fixtures.files import saved, workbook

HEADER = "subject,property,value,from,to\n"
FACTS = (
    HEADER
    + "Renée Holt,leads,Quay,2021-03-25,2023-06\nRenée Holt,salary,61500.5 EUR,2022,\nQuay,deadline,2025-01-31,,\n"
)


def stored(base):
    columns = ("subject__name", "subject__class_key", "property", "object__name", "value", "unit")
    rows = Statement.objects.filter(base=base).order_by("id")
    return list(rows.values_list(*columns, "valid_from", "valid_to"))


def faults(base, actor, table):
    with pytest.raises(Invalid) as refusal:
        add_file(base, actor, "facts.csv", table.encode())
    assert not Document.objects.exists()
    return str(refusal.value).splitlines()


def test_a_file_is_dated_queued_and_kept(base, actor):
    data = "Date: 5 July 2024\r\n\r\nRenée keeps the books.".encode("utf-16")
    version = add_file(base, actor, "../memo.txt", data).version
    assert (version.date, version.reading.state) == ("2024-07-05", "queued")
    assert version.text == "Date: 5 July 2024\n\nRenée keeps the books."
    with version.original.open() as original:
        assert original.read() == data


def test_a_given_date_beats_the_heading_and_outlasts_posting_again(base, actor):
    data = b"Date: 5 July 2024\n\nMira keeps the books."
    assert add_file(base, actor, "memo.txt", data, date="2020").version.date == "2020"
    assert add_file(base, actor, "memo.txt", data).action is None


def test_the_base_says_which_number_is_the_month(base, actor):
    draft = DocumentDraft(name="memo", text="Date: 03/04/2024\n\nMira keeps the books.")
    assert add_text(base, actor, draft).version.date == ""
    base.date_order = "dmy"
    assert add_text(base, actor, draft).version.date == "2024-04-03"


def test_text_with_ready_statements_is_neither_tidied_nor_dated(base, actor):
    text = "Date: 5 July 2024\nMira keeps the\nbooks."
    version = add_text(base, actor, DocumentDraft(name="memo", text=text, statements=[])).version
    assert (version.text, version.date) == (text, "")


def test_a_file_past_the_limit_or_with_no_text_is_refused(base, actor, monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 2**20)
    with pytest.raises(Invalid, match="limit of 1 MB"):
        add_file(base, actor, "a.txt", b"x" * (2**20 + 1))
    with pytest.raises(Invalid, match="no text"):
        add_file(base, actor, "a.html", b"<p> </p>")


def test_a_table_of_facts_imports_with_no_model(base, actor):
    add_file(base, actor, "facts.csv", FACTS.encode())
    assert stored(base) == [
        ("Renée Holt", "person", "leads", "Quay", "", "", "2021-03-25", "2023-06"),
        ("Renée Holt", "person", "salary", None, "61500.5", "EUR", "2022", ""),
        ("Quay", "project", "deadline", None, "2025-01-31", "", "", ""),
    ]
    assert Fact.objects.current().count() == 3
    assert not Reading.objects.exists()


@pytest.mark.parametrize(
    "data",
    [
        (
            "Valid From;Valid_To;SUBJECT;Property;Object\r\n25.03.2021;June 2023;Renée Holt;Leads;Quay\r\n;;;;\r\n"
            "2022;present;Renée Holt;SALARY;61.500,50 €\r\nn/a;;Quay;deadline;31/01/2025\r\n"
        ).encode("cp1252"),
        saved(
            workbook(
                Facts=[
                    ["subject", "property", "value", "unit", "from", "to"],
                    ["Renée Holt", "leads", "Quay", None, date(2021, 3, 25), "2023-06"],
                    ["Renée Holt", "salary", 61500.5, "€", 2022],
                    ["Quay", "deadline", date(2025, 1, 31)],
                ]
            )
        ),
    ],
    ids=["csv", "xlsx"],
)
def test_the_same_facts_saved_another_way_change_nothing(base, actor, data):
    add_file(base, actor, "facts.csv", FACTS.encode(), key="facts")
    name = "facts.xlsx" if data.startswith(b"PK") else "facts.csv"
    assert add_file(base, actor, name, data, key="facts").action is None


def test_every_bad_row_is_named_and_nothing_is_stored(base, actor):
    rows = {
        "Mira,flies,Quay,,": "no property 'flies'",
        ",leads,Quay,,": "subject is empty",
        "Mira,salary,about 5,,": "not a number",
        "Mira,salary,1.234,,": "decimal mark or set off thousands",
        "Mira,salary,1,234,2020,2021": "more cells than the header",
        "Mira,leads,Quay,03/04/2024,": "the day or the month first",
        "Mira,leads,Quay,last year,": "not a date",
        "Mira,leads,Quay,2024,2020": "before it starts",
        "Mira,leads,#REF!,,": "missing value",
        "Pier,deadline,2024,,": "project or contract",
    }
    first, *named = faults(base, actor, f"Title\n\n{HEADER}Mira,leads,Quay,2020,\n" + "\n".join(rows))
    assert first == "10 rows are bad, so nothing was imported."
    for number, (line, reason) in enumerate(zip(named, rows.values(), strict=True), 5):
        assert line.startswith(f"Row {number}: ")
        assert reason in line


@pytest.mark.parametrize(
    ("table", "reason"),
    [
        ("subject,property,value,strat,to\nMira,leads,Quay,2020,", "'strat' is not known"),
        ("subject,property,value,object\nMira,leads,Quay,Quay", "two columns both mean 'value'"),
        ("subject,property,from,to\nMira,leads,2020,", "needs a column named value"),
        (HEADER, "no rows"),
    ],
)
def test_a_doubtful_header_is_refused(base, actor, table, reason):
    assert reason in faults(base, actor, table)[0]


@pytest.mark.parametrize(("other", "value"), [("12,5", "1.234"), ("12.5", "1234"), ("1,000,000", "1234")])
def test_other_rows_settle_numbers_and_dates(base, actor, other, value):
    table = f"subject;property;value;from;to\nA;budget;1,234;03/04/2024\nB;budget;{other};01/25/2024"
    add_file(base, actor, "facts.csv", table.encode())
    assert stored(base)[0] == ("A", "project", "budget", None, value, "", "2024-03-04", "")


def test_optional_columns(base, actor):
    table = (
        "subject,subject class,subject id,property,value,value class,from,to,temporary,confidence,note\n"
        "Mira,Person,17,is a party to,Quay deal,,2020,unknown,yes,0.8,from the archive\n"
    )
    add_file(base, actor, "facts.csv", table.encode())
    statement = Statement.objects.get()
    assert (statement.subject.key, statement.property, statement.object.class_key) == ("17", "party_to", "contract")
    assert (statement.valid_to, statement.temporary, statement.confidence) == ("unknown", True, 0.8)
    assert statement.quote.endswith("; note: from the archive")
