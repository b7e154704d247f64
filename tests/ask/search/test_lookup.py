import pytest

from kb.ask.search import look_up, neighbours
from kb.models import Identity
from kb.models.spelling import Plain
from kb.names import plain
from tests.fixtures.ledger import said

NAMES = ["Norvik", "Norvik Marine", "José Núñez", "Rene Aalto", "Falcon 2", "北方航运公司", "Søren Łukasz", "O'Neil"]


@pytest.fixture
def named(ledger):
    ledger.add("log", "2020", *(said(name, "wage", "1") for name in NAMES))
    return ledger


def found(ledger, name, moment=None):
    return [match.entity.name for match in look_up(ledger.base, moment or ledger.now(), name)]


def test_names_are_found_whole_in_part_and_misspelt(named):
    expected = {
        "norvik": ["Norvik", "Norvik Marine"],
        "Nrovik": ["Norvik", "Norvik Marine"],
        "Norvik Marnie": ["Norvik Marine"],
        "marine": ["Norvik Marine"],
        "Jose Nunez": ["José Núñez"],
        "Nunez, Jose": ["José Núñez"],
        "René": ["Rene Aalto"],
        "soren lukasz": ["Søren Łukasz"],
        "航运": ["北方航运公司"],
        "O’Neil": ["O'Neil"],
        "Flacon 2": ["Falcon 2"],
        "Falcon 3": [],
        "Zanzibar": [],
        "%": [],
        " ": [],
    }
    assert {name: found(named, name) for name in expected} == expected
    assert [match.score == 1 for match in look_up(named.base, named.now(), "NORVIK")] == [True, False]


def test_other_names_find_the_entity_on_the_record_clock(named):
    before = named.now()
    named.act("merge", entity=named.entity("Rene Aalto"), into=named.entity("O'Neil"))
    (match,) = look_up(named.base, named.now(), "Rene Alto")
    assert (match.entity.name, match.name) == ("O'Neil", "Rene Aalto")
    assert found(named, "Rene Alto", before) == ["Rene Aalto"]


def test_a_deleted_name_is_not_found(ledger):
    posted = ledger.add("log", "2020", said("Zebra-771", "wage", "1"))
    before = ledger.now()
    ledger.act("delete_document", document=posted.document.id)
    assert (found(ledger, "zebra 771"), found(ledger, "zebra 771", before)) == ([], ["Zebra-771"])


def test_python_and_postgres_drop_the_same_accents(ledger):
    ledger.add("log", "2020", *(said(name, "wage", "1") for name in [*NAMES, "Đặng İpek", "Ἀθῆναι", "김민준", "ガス"]))
    for name, stored in Identity.objects.filter(base=ledger.base).values_list("name", Plain("folded")):
        assert stored == plain(name)


def test_neighbours_are_the_names_nearest_in_meaning(named, indexed):
    norvik = named.entity("Norvik")
    assert neighbours(named.base, named.now(), [norvik]) == {}
    indexed(named.base)
    (nearest, similarity), _ = neighbours(named.base, named.now(), [norvik], limit=2)[norvik]
    assert nearest == named.entity("Norvik Marine") and 0.5 < similarity < 0.9
