import zipfile
from datetime import date
from email.message import EmailMessage
from io import BytesIO

import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from kb.documents import blocks, limits
from kb.documents.blocks import text_of
from kb.documents.formats import archive, read_blocks
from kb.errors import Invalid
from tests.fixtures.files import pdf, pdf_lines, pdf_table, saved, word_document, workbook

STAFF = [["Name", "Role", "Since"], ["Mira Holt", "Treasurer", "2021"], ["Jon Berg", "", "2023"]]
STAFF_TEXT = "Name: Mira Holt; Role: Treasurer; Since: 2021\nName: Jon Berg; Since: 2023"
WRAPPED = [
    "The board met on Tuesday and heard that the harbour works led by Mira",
    "Holt will be finished in the spring, some weeks later than planned by",
    "Dr. Berg.",
]


def read(name, data):
    return text_of(read_blocks(name, data.encode() if isinstance(data, str) else data))


def delimited(rows, separator, end="\n"):
    return "".join(separator.join(row) + end for row in rows)


def html_table(rows):
    return "<table>" + "".join(f"<tr><td>{'<td>'.join(row)}" for row in rows) + "</table>"


def mail(body, **options):
    message = EmailMessage()
    message["From"] = "Zoë Lind <zoe@example.com>"
    message["Date"] = "Fri, 05 Jul 2024 23:30:00 -0700"
    message.set_content(body, **options)
    return message


@pytest.mark.parametrize(
    ("name", "build"),
    [
        ("a.csv", lambda: delimited(STAFF, ",")),
        ("a.CSV", lambda: "sep=;\r\n" + delimited(STAFF, ";", "\r\n;;\r\n")),
        ("a.csv", lambda: delimited(STAFF, ", ", "\r")),
        ("a.tsv", lambda: delimited(STAFF, "\t").encode("utf-16")),
        ("a.txt", lambda: delimited(STAFF, "\t")),
        ("a.md", lambda: delimited([STAFF[0], ["---"] * 3, *STAFF[1:]], " | ")),
        ("a.html", lambda: html_table(STAFF)),
        ("a.html", lambda: html_table([[html_table(STAFF)]])),
        ("a.docx", lambda: saved(word_document(STAFF))),
        ("a.xlsx", lambda: saved(workbook(Staff=[[], *STAFF], Unused=[]))),
        ("a.pdf", lambda: pdf(pdf_table(STAFF))),
        ("a.pdf", lambda: pdf(pdf_table(STAFF[:2], top=100), pdf_table(STAFF[::2]))),
    ],
)
def test_a_table_reads_the_same_in_every_format(name, build):
    assert read(name, build()) == STAFF_TEXT


def test_title_rows_are_not_the_header():
    titled = "Staff list, spring\nExported:;2024-01-05\n\n" + delimited(STAFF, ";")
    assert read("a.csv", titled) == f"Staff list, spring\nExported: 2024-01-05\n{STAFF_TEXT}"


def test_a_table_with_no_header_lends_no_row_to_the_others():
    assert read("a.csv", "Mira,Oslo,2021\nJon,Bergen,2023\n") == "Mira; Oslo; 2021\nJon; Bergen; 2023"


def test_a_form_has_its_labels_down_the_side():
    form = [["Tenant", "Holt Ltd"], ["Landlord", "Berg AS"], ["Rent", "EUR 4,100.50"]]
    assert read("a.docx", saved(word_document(form))) == "Tenant: Holt Ltd\nLandlord: Berg AS\nRent: EUR 4,100.50"


def test_a_memo_heading_in_a_table_is_a_form():
    assert read("a.html", html_table([["Date", "5 July 2024"], ["To", "Jon"]])) == "Date: 5 July 2024\nTo: Jon"


def test_two_columns_have_a_header_when_the_values_are_of_one_kind():
    assert read("a.csv", "Name,Pay\nMira,100\nJon,200").startswith("Name: Mira; Pay: 100")
    assert read("a.csv", "Tenant,Holt Ltd\nRent,4100\nStart,1 May 2024").startswith("Tenant: Holt Ltd\nRent: 4100")


def test_merged_cells_reach_every_row_and_column():
    expected = "Team: Ops; Pay 2023: 10; Pay 2024: 11\nTeam: Ops; Pay 2023: 20; Pay 2024: 21"
    page = (
        "<table><tr><th rowspan=2>Team<th colspan=2>Pay<tr><th>2023<th>2024"
        "<tr><td rowspan=2>Ops<td>10<td>11<tr><td>20<td>21</table>"
    )
    rows = [["Team", "Pay", ""], ["", "2023", "2024"], ["Ops", "10", "11"], ["", "20", "21"]]
    book, document = workbook(Pay=rows), word_document(rows)
    for span in ("A1:A2", "B1:C1", "A3:A4"):
        book["Pay"].merge_cells(span)
    for first, last in (((0, 0), (1, 0)), ((0, 1), (0, 2)), ((2, 0), (3, 0))):
        document.tables[0].cell(*first).merge(document.tables[0].cell(*last))
    assert read("a.html", page) == read("a.xlsx", saved(book)) == read("a.docx", saved(document)) == expected


def test_windows_csv_with_semicolons_and_decimal_commas():
    data = "Name;Fee\r\nRenée Müller;1.234,50 €\r\nJörg Weiß;2,125 €\r\n".encode("cp1252")
    assert read("a.csv", data) == "Name: Renée Müller; Fee: 1.234,50 €\nName: Jörg Weiß; Fee: 2,1250 €"


def test_sheet_cells_mean_what_they_show():
    book = workbook(A=[list("abcde"), [date(2024, 7, 5), date(2024, 7, 1), 0.07, 1.234, 42]])
    for cell, shown in {"B2": "mmm yyyy", "C2": "0%", "D2": "0.000 [$€-407]", "E2": "0000"}.items():
        book["A"][cell].number_format = shown
    assert read("a.xlsx", saved(book)) == "a: 2024-07-05; b: 2024-07; c: 7%; d: 1.2340 €; e: 0042"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_text_reads_the_same_however_saved(encoding, end):
    text = "# Café notes\n\nRenée Müller runs the café – she’s paid €900."
    assert read("a.txt", text.replace("\n", end).encode(encoding)) == text


def test_one_long_line_is_kept_whole():
    text = " ".join(["Mira Holt keeps the books."] * 12_000)
    assert read("a.txt", text) == text


@pytest.mark.parametrize(
    ("name", "build"),
    [
        ("a.txt", lambda: "\n".join(WRAPPED)),
        ("a.html", lambda: "<p>" + "\n".join(WRAPPED)),
        ("a.eml", lambda: mail("\n".join(WRAPPED)).as_bytes()),
        ("a.pdf", lambda: pdf(pdf_lines(*WRAPPED))),
        ("a.pdf", lambda: pdf([*pdf_lines(WRAPPED[0], top=90), (290, 40, "1")], pdf_lines(*WRAPPED[1:]))),
    ],
)
def test_a_wrapped_sentence_is_one_line(name, build):
    assert " ".join(WRAPPED) in read(name, build()).splitlines()


@pytest.mark.parametrize(
    "text",
    [
        "From: Mira Holt, treasurer of the harbour board\nTo: Jon Berg\nSubject: The works are late.",
        "The following people joined the harbour board this year:\n- Mira Holt, who keeps the books\n- Jon Berg.",
        "Mira Holt keeps the books of the harbour board\nJon Berg chairs the meetings of the harbour board",
        "# The harbour board and the people who sit on it now\nMira Holt keeps the books.",
    ],
)
def test_lines_that_stand_alone_are_not_joined(text):
    assert read("a.md", text) == text


def test_pdf_hyphens_at_the_margin():
    lines = pdf_lines("The board approved the employ-", "ment of Mira Holt-", "Berg as part-", "time clerk, part-time.")
    assert (
        read("a.pdf", pdf(lines))
        == "The board approved the employment of Mira Holt-Berg as part-time clerk, part-time."
    )


def test_pdf_running_heads_stay_out_of_sentences():
    head = (72, 810, "Harbour board")
    pages = [head, *pdf_lines(*WRAPPED[:1], top=90), (72, 40, "Private, page 1")], [head, *pdf_lines(*WRAPPED[1:])]
    pages[1].append((72, 40, "Private, page 2"))
    assert read("a.pdf", pdf(*pages)).split("\n\n") == ["Harbour board", " ".join(WRAPPED), "Private, page 1"]


def test_pdf_says_which_pages_were_only_images():
    assert read("a.pdf", pdf(pdf_lines("Mira keeps the books."), [])).endswith("Pages with no text, not read: 2")


def test_word_reads_tracked_changes_as_accepted():
    document = word_document("The rent is ")
    paragraph = document.paragraphs[0]._p
    paragraph.append(parse_xml(f"<w:del {nsdecls('w')}><w:r><w:delText>900</w:delText></w:r></w:del>"))
    paragraph.append(parse_xml(f"<w:ins {nsdecls('w')}><w:r><w:t>950</w:t></w:r></w:ins>"))
    document.sections[0].header.paragraphs[0].text = "Lease"
    assert read("a.docx", saved(document)) == "Lease\n\nThe rent is 950"


def test_html_keeps_only_what_is_shown():
    page = "<?xml encoding='utf-8'?><style>p{}</style><script>x()</script><p>R&amp;D <b>gr</b>ew.<p hidden>No"
    assert read("a.html", page) == "R&D grew."


def test_mail_has_its_header_its_replies_and_names_its_attachments():
    message = mail("Agreed.\n\n" + "".join(f"> {line}\n" for line in WRAPPED), charset="iso-8859-1", cte="base64")
    message.add_attachment(b"x", maintype="application", subtype="pdf", filename="lease.pdf")
    assert read("a.eml", message.as_bytes()).split("\n\n") == [
        "Date: 2024-07-05\nFrom: Zoë Lind <zoe@example.com>",
        "Agreed.",
        f"> {' '.join(WRAPPED)}",
        "Attachments, not read: lease.pdf",
    ]


def test_mail_keeps_the_tables_of_its_html_body():
    message = mail("Name Role Since")
    message.add_alternative(html_table(STAFF), subtype="html")
    assert read("a.eml", message.as_bytes()).endswith(STAFF_TEXT)


def sparse_sheet():
    book = workbook(A=[])
    for row in range(1, 400):
        book["A"].cell(row, 16_384, "x")
    return saved(book)


@pytest.mark.parametrize(
    ("name", "build", "reason"),
    [
        ("a.txt", lambda: b"", "is empty"),
        ("a.txt", lambda: b"Mira Holt keeps\x00 the books of the harbour board.", "NUL"),
        ("a.pdf", lambda: pdf([]), "only images"),
        ("a.pdf", lambda: pdf(pdf_lines("Secret."), encrypted=True), "encrypted"),
        ("a.pdf", lambda: pdf(*[[]] * (limits.MAX_PAGES + 1)), "5,000 pages"),
        ("a.pdf", lambda: b"Just words.", "damaged"),
        ("a.docx", lambda: saved(word_document("Cut short."))[:900], "damaged"),
        ("a.docx", lambda: b"\xd0\xcf\x11\xe0 locked", "password"),
        ("a.xlsx", sparse_sheet, "5,000,000 cells"),
        ("a.csv", lambda: 'a,b\n1,"open\n2,3\n', "Line 2: a quotation mark"),
        ("a.eml", lambda: "Just words.", "no e-mail header"),
        ("a.html", lambda: "<div>" * 5000 + "Lost.", "cannot be read"),
        ("a.pptx", lambda: b"PK", r"\.pptx are not read"),
    ],
)
def test_a_file_that_cannot_be_read_gets_its_own_reason(name, build, reason):
    with pytest.raises(Invalid, match=reason):
        read(name, build())


@pytest.mark.parametrize("name", ["a.docx", "a.xlsx"])
def test_an_archive_that_unpacks_too_far_is_refused(name, monkeypatch):
    monkeypatch.setattr(archive, "MAX_UNPACKED_BYTES", 2**20)
    packed = BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as writer:
        writer.writestr("part.xml", bytes(2**21))
    with pytest.raises(Invalid, match="unpacks to more than the limit of 1 MB"):
        read(name, packed.getvalue())


def test_headers_repeated_on_every_row_count_towards_the_text_limit(monkeypatch):
    monkeypatch.setattr(blocks, "MAX_CHARACTERS", 10_000)
    with pytest.raises(Invalid, match="10,000 characters"):
        read("a.csv", f"{'h' * 500},b,c\n" + "1,2,3\n" * 100)


def test_a_row_of_units_joins_the_header():
    assert read("a.csv", "Name,Pay,Town\n,EUR,\nMira,100,Oslo\nJon,200,Oslo").startswith("Name: Mira; Pay EUR: 100;")


def test_pdf_cells_of_several_lines_stay_in_their_row():
    wrapped = [(72, 682, "Mira"), (72, 670, "Holt"), (222, 676, "Treasurer"), (372, 676, "2021")]
    page = [*pdf_table(STAFF[:1]), *wrapped, *pdf_table(STAFF[2:], top=652), *pdf_lines("That is all.", top=630)]
    assert read("a.pdf", pdf(page)) == f"{STAFF_TEXT}\n\nThat is all."
