import pytest

from kb.documents.chunks import MAX_CHUNK, chunks

PARAGRAPHS = [f"Paragraph {n} says a little. " + "It goes on for a while. " * (n % 9) + "It ends." for n in range(400)]


@pytest.mark.parametrize(
    "text",
    ["", " \n", "One line.", "\n\n".join(PARAGRAPHS), " ".join(PARAGRAPHS), "é" * 9000, "Same: row; Again: 1\n" * 900],
    ids=["empty", "blank", "short", "paragraphs", "one line", "one word", "equal rows"],
)
def test_chunks_hold_all_the_text_at_their_offsets(text):
    found = chunks(text)
    assert all(text.startswith(chunk.text, chunk.start) and 0 < len(chunk.text) <= MAX_CHUNK for chunk in found)
    assert "".join("".join(chunk.text for chunk in found).split()) == "".join(text.split())


@pytest.mark.parametrize("at", [0, 7, 200])
def test_an_edit_changes_only_the_chunks_near_it(at):
    before = {chunk.text for chunk in chunks("\n\n".join(PARAGRAPHS))}
    edited = [*PARAGRAPHS[:at], "A new paragraph was put in here, with some words in it.", *PARAGRAPHS[at:]]
    after = {chunk.text for chunk in chunks("\n\n".join(edited))}
    assert len(before) > 20
    assert 1 <= len(after - before) <= 3


def test_rows_are_never_cut():
    rows = [f"Name: Person {n}; Salary: {n}" for n in range(500)]
    assert [line for chunk in chunks("\n".join(rows)) for line in chunk.text.split("\n")] == rows
