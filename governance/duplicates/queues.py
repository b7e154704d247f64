"""Duplicate pairs and namesakes on the Review page."""

from collections.abc import Sequence
from dataclasses import replace

from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from governance.duplicates.namesakes import Namesake, describe_namesakes, open_namesakes
from governance.duplicates.pairs import PairView, describe_pairs, open_pairs
from governance.duplicates.sides import Side
from governance.duplicates.wording import CAUTIONS, KINDS
from governance.models import Pair
from kb.models import Base, Conflict
from kb.ontology.schema import Ontology
from kb.ontology.store import ontology_of
from kb.review.cards import Card, Choice, Exhibit, Field, Quote, Sentence, Words
from kb.review.queue import Queue
from kb.wording import class_titles

_QUOTES_SHOWN = 2


class Duplicates(Queue[Pair]):
    name = tab = "duplicates"
    title = _("Two names, one thing?")
    purpose = _("When two entities have names so alike that they may be one, they wait here.")
    searched = ("entity__name", "into__name")
    kind_field = "signal"
    kinds = KINDS

    def waiting(self, base: Base) -> QuerySet[Pair]:
        return open_pairs(base)

    def ranked(self, rows: QuerySet[Pair]) -> QuerySet[Pair]:
        return rows

    def cards(self, base: Base, rows: Sequence[Pair]) -> list[Card]:
        return [pair_card(view, ontology_of(base)) for view in describe_pairs(base, rows)]


class Namesakes(Queue[Conflict]):
    name = "namesakes"
    tab = "duplicates"
    title = _("One name, two things?")
    purpose = _("When documents give one name two dates of birth, or the like, it waits here.")
    repeats = True
    searched = ("old__subject__name",)
    property_field = "old__property"

    def waiting(self, base: Base) -> QuerySet[Conflict]:
        return open_namesakes(base)

    def cards(self, base: Base, rows: Sequence[Conflict]) -> list[Card]:
        return [_namesake_card(view, ontology_of(base)) for view in describe_namesakes(base, rows)]


def pair_card(pair: PairView, ontology: Ontology) -> Card:
    entity, into = pair["entity"], pair["into"]
    names = {"name": entity["name"], "other": into["name"]}

    def merging(name: str, key: str, label: Words, gone: Side, kept: Side) -> Choice:
        meaning = _("They become one entity, named “%(name)s”.") % {"name": kept["name"]}
        return Choice(name, label, key, meaning, {"kind": "merge", "entity": gone["id"], "into": kept["id"]})

    apart = {"kind": "keep_apart", "entity": entity["id"], "other": into["id"]}
    choices = [
        merging("merge", "y", _("Merge"), entity, into),
        Choice("keep_apart", _("Keep apart"), "n", _("They differ, and are not paired again."), apart),
    ]
    if entity["name"] != into["name"]:
        choices.append(merging("merge_back", "m", _("Merge under the other name"), into, entity))
    return Card(
        str(pair["id"]),
        _("Are “%(name)s” and “%(other)s” the same?") % names,
        [_exhibit(side, ontology) for side in (entity, into)],
        choices,
        " ".join([pair["reason"], *(str(CAUTIONS[caution]) for caution in pair["cautions"])]),
    )


def _exhibit(side: Side, ontology: Ontology) -> Exhibit:
    notes = [_("Key: %(key)s") % side] if side["key"] else []
    if others := [name for name in side["names"] if name != side["name"]]:
        notes.append(_("Also called: %(names)s") % {"names": ", ".join(others)})
    quotes = {
        said["quote"]: Quote(said["quote"], said["version"], said["start"], said["end"], said["statement"])
        for fact in side["facts"]
        for said in fact["evidence"][:1]
        if said["quote"]
    }
    named = Sentence(side["name"], class_titles(ontology).get(side["class_key"], ""), entity=side["id"])
    return Exhibit(named, quotes=list(quotes.values())[:_QUOTES_SHOWN], notes=notes, facts=side["facts"])


def _namesake_card(namesake: Namesake, ontology: Ontology) -> Card:
    old, new = namesake["old"], namesake["new"]
    split = {"kind": "split", "entity": old["subject"]["id"], "documents": namesake["documents"]}
    choices = [
        Choice("split", _("Split"), "y", _("The documents behind fact 2 speak of a namesake."), split),
        Choice("reject_old", _("One entity: fact 1 is wrong"), "1", "", {"kind": "reject", "fact": old["id"]}),
        Choice(
            "reject_new", _("One entity: fact 2 is wrong"), "2", "", {"kind": "reject_new", "conflict": namesake["id"]}
        ),
    ]
    if namesake["undecided"]:
        behind = [said["document"] for said in new["evidence"] if said["document"]]
        offered = {str(document["id"]): document["name"] for document in (*behind, *namesake["undecided"])}
        asked = Field(
            "documents", _("Or tick all that speak of the namesake"), "several", options=offered, required=False
        )
        choices[0] = replace(choices[0], fields=[asked])
    return Card(
        str(namesake["id"]),
        _("Is “%(name)s” the name of two different things?") % old["subject"],
        [Exhibit(old), Exhibit(new)],
        choices,
        _("“%(property)s” never changes, yet separate documents give two values.")
        % {"property": ontology.properties[old["property"]].shown_title},
    )
