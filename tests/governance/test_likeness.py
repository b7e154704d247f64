import pytest

from governance.duplicates.likeness import cautions, signal_between
from governance.duplicates.names import parse


def judged(one, other, **options):
    signal = signal_between(parse(one), parse(other), **options)
    assert signal == signal_between(parse(other), parse(one), **options)
    return signal and (signal, *cautions(parse(one), parse(other), signal))


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("Norvik Corp", "NORVIK Corp.", ("spelling",)),
        ("Norvik Corp", "Norvik Corporation", ("spelling",)),
        ("Norvik B.V.", "Norvik, BV", ("spelling",)),
        ("Ek, Zoë", "Dr Zoe Ek", ("spelling",)),
        ("Falcon Mark II", "Falcon Mark 2", ("spelling",)),
        ("Norvik", "The Norvik Company", ("legal_form",)),
        ("Norvik Ltd", "Norvik GmbH", ("legal_form", "legal_forms")),
        ("Kite", "Project Kite", ("short_form",)),
        ("A. Ruiz", "Ana Ruiz", ("initials",)),
        ("Ana M. Ruiz", "Ana Ruiz", ("initials",)),
        ("NMS", "Norvik Marine Services Ltd", ("acronym",)),
        ("Norvik Marine", "Norvik Marnie", ("typo",)),
        ("Norvik", "Norvik Marine", ("extension", "extra_word")),
        ("Falcon", "Falcon 2", ("extension", "number")),
        ("Falcon 2", "Falcon 3", None),
        ("Falcon II", "Falcon III", None),
        ("Block A", "Block B", None),
        ("Norvik Marine", "Norvik Energy", None),
        ("Finance", "Norvik Finance", None),
        ("Nms", "Norvik Marine Services", None),
        ("???", "!!!", None),
    ],
)
def test_how_two_names_are_alike(one, other, expected):
    assert judged(one, other) == expected


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("Mr Ruiz", "Ana Ruiz", ("short_form",)),
        ("Bo Ruiz", "Bo Ruiz Jr", ("extension", "extra_word")),
        ("Bo Ruiz", "Ana Ruiz", None),
        ("B. Ruiz", "Ana Ruiz", None),
        ("李伟", "李娜", None),
    ],
)
def test_how_two_peoples_names_are_alike(one, other, expected):
    assert judged(one, other, are_people=True) == expected
