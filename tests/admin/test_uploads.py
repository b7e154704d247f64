import pytest
from django.core.files.uploadedfile import SimpleUploadedFile as File


def texts(base):
    return dict(base.documents.values_list("current__name", "current__text"))


def test_a_file_is_answered_with_what_became_of_it(pages, base):
    assert "Added a.txt Queued" in pages.post("upload", file=File("a.txt", b"Words."), date="2024-03").words
    assert "Already in the base" in pages.post("upload", file=File("a.txt", b"Words.")).words
    assert "Refused The file is empty." in pages.post("upload", file=File("empty.txt", b"")).words
    assert "Try again" in pages.post("upload", file=File("b.txt", b"More."), date="March").words
    assert list(base.documents.values_list("key", "current__date")) == [("a.txt", "2024-03")]


@pytest.mark.parametrize(
    ("answer", "kept"),
    [("version", {"minutes.txt": "South."}), ("separate", {"minutes.txt": "North.", "minutes (2).txt": "South."})],
)
@pytest.mark.parametrize("route", ["upload", "paste"])
def test_other_text_under_a_name_in_use_is_asked_about(pages, base, route, answer, kept):
    def send(text, **more):
        return pages.post(route, file=File("minutes.txt", text.encode()), name="minutes.txt", text=text, **more).words

    send("North.")
    asked = send("South.")
    assert "Is this a new version of “minutes.txt”?" in asked
    assert route == "upload" or "South." in asked
    assert texts(base) == {"minutes.txt": "North."}
    send("South.", taken=answer)
    assert texts(base) == kept


def test_a_third_namesake_replaces_neither(pages, base):
    for text in (b"One.", b"Two.", b"Three."):
        pages.post("upload", file=File("a.txt", text), taken="separate" if text != b"One." else "")
    assert texts(base) == {"a.txt": "One.", "a (2).txt": "Two.", "a (3).txt": "Three."}
