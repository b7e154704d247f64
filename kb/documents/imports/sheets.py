"""A file's tables to its text and statements, all of them or none."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from kb.documents.blocks import Block, text_of
from kb.documents.imports.columns import COLUMNS, Header, find_header
from kb.documents.imports.rows import Record, RowReader
from kb.documents.limits import check_count
from kb.documents.tables import Table, headed_line, plain_line
from kb.errors import Invalid
from kb.inputs import lean, parse
from kb.ledger.drafts import MAX_STATEMENTS, MentionDraft, ReadStatement
from kb.ontology.schema import Ontology
from kb.timewords import DateOrder

_FAULTS_NAMED = 1_000


class Imported(NamedTuple):
    text: str
    statements: list[ReadStatement]


def import_facts(blocks: Sequence[Block], ontology: Ontology, order: DateOrder) -> Imported | None:
    """None when no table is one of facts. Raises Invalid, naming each bad row, unless every row is good."""
    tables = [(block, find_header(block)) for block in blocks if isinstance(block, Table)]
    count = sum(len(table.rows) - header.position - 1 for table, header in tables if header)
    if not any(header for _, header in tables):
        return None
    check_count(count, MAX_STATEMENTS, "rows of facts")
    lines: list[str] = []
    offset = 0
    statements: list[ReadStatement] = []
    faults: list[str] = []
    for table, header in tables:
        if not header:
            continue
        for line in filter(None, (table.title, *(plain_line(row.cells) for row in table.rows[: header.position]))):
            lines.append(line)
            offset += len(line) + 1
        for statement in _statements(table, header, ontology, order, offset, faults):
            statements.append(statement)
            lines.append(statement.quote)
            offset += len(statement.quote) + 1
    if faults:
        raise Invalid(_report(faults))
    if not statements:
        raise Invalid("The table of facts has a header but no rows.")
    if others := text_of(table for table, header in tables if not header):
        lines.append(f"\n{others}")
    return Imported("\n".join(lines), statements)


def _statements(
    table: Table, header: Header, ontology: Ontology, order: DateOrder, offset: int, faults: list[str]
) -> Iterator[ReadStatement]:
    """Their quotes are lines of the text, from `offset` on."""
    heading = table.rows[header.position].cells
    rows = [row for row in table.rows[header.position + 1 :] if row.cells != heading]
    blank = dict.fromkeys((*COLUMNS, *header.names), "")

    def records() -> Iterator[Record]:
        return (blank | dict(zip(header.names, row.cells, strict=False)) for row in rows)

    reader = RowReader(ontology, records(), order)
    remarks = [name for name in header.names if name not in COLUMNS]
    for row, record in zip(rows, records(), strict=True):
        try:
            if len(row.cells) > len(heading):
                raise ValueError("it has more cells than the header: put quotation marks around a cell with a comma")
            fields = reader.fields(record)
            quote = headed_line([*_spelled(fields), *((name, record[name]) for name in remarks)])
            yield lean(parse(ReadStatement, fields | {"quote": quote, "quote_start": offset}))
            offset += len(quote) + 1
        except (ValueError, Invalid) as fault:
            faults.append(f"{f'{table.title}, row' if table.title else 'Row'} {row.number}: {fault}.")


def _spelled(fields: dict[str, Any]) -> list[tuple[str, str]]:
    """The row as it was understood. The same table, saved another way, thus has the same text and quotes."""

    def named(mention: MentionDraft) -> str:
        return f"{mention.name} ({', '.join(filter(None, (mention.class_key, mention.key)))})"

    value = named(fields["object"]) if "object" in fields else f"{fields['value']} {fields.get('unit') or ''}".strip()
    return [
        ("Subject", named(fields["subject"])),
        ("Property", fields["property"]),
        ("Value", value),
        ("From", fields["valid_from"]),
        ("To", fields["valid_to"]),
        ("Temporary", "yes" if fields["temporary"] else ""),
        ("Confidence", "" if fields["confidence"] == 1 else fields["confidence"]),
    ]


def _report(faults: list[str]) -> str:
    count = "1 row is" if len(faults) == 1 else f"{len(faults):,} rows are"
    unnamed = [f"And {len(faults) - _FAULTS_NAMED:,} more."] if len(faults) > _FAULTS_NAMED else []
    return "\n".join([f"{count} bad, so nothing was imported.", *faults[:_FAULTS_NAMED], *unnamed])
