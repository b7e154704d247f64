"""Where the facts and the ontology disagree."""

from collections.abc import Sequence

from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from kb.ledger.describe import FactView, ViolationView, describe_facts, describe_violations
from kb.models import Base, Fact, Violation
from kb.ontology.schema import Ontology
from kb.ontology.store import ontology_of
from kb.review.cards import Card, Choice, Exhibit, Sentence
from kb.review.queue import Queue
from kb.review.queues.facts import FactQueue
from kb.review.weights import days_held
from kb.wording import class_titles, value_words

# There is a digit for each fact that can be rejected.
_MOST_FACTS = 9


class Contradictions(Queue[Violation]):
    name = tab = "violations"
    title = _("Contradictions")
    purpose = _("When what follows from some facts contradicts a stated one, it is not added, and waits here.")
    searched = ("subject__name", "object__name", "value")
    property_field = "property"

    def waiting(self, base: Base) -> QuerySet[Violation]:
        found = Violation.objects.current().filter(base=base).select_related("subject", "object")
        return self.unanswered(base, found, "leave")

    def ranked(self, rows: QuerySet[Violation]) -> QuerySet[Violation]:
        return rows.order_by(days_held("").desc(), "id")

    def cards(self, base: Base, rows: Sequence[Violation]) -> list[Card]:
        return [_contradiction(view, ontology_of(base)) for view in describe_violations(rows, base.head)]


class Misfits(FactQueue):
    name, tab = "flagged", "violations"
    title = _("Misfits")
    purpose = _("A fact whose subject, object or value is not of the kind that its property expects waits here.")
    kind_field = "flags__contains"
    kinds = {
        "domain": _("Unexpected subject"),
        "range": _("Unexpected object"),
        "no_date": _("Not a date"),
        "no_number": _("Not a number"),
    }

    def waiting(self, base: Base) -> QuerySet[Fact]:
        return self.unanswered(base, self.stated(base).exclude(flags=""), "leave")

    def cards(self, base: Base, rows: Sequence[Fact]) -> list[Card]:
        return [_misfit(view, ontology_of(base)) for view in describe_facts(rows, base.head)]


def _contradiction(view: ViolationView, ontology: Ontology) -> Card:
    declared = ontology.properties[view["property"]]
    target = (
        view["object"]["name"] if view["object"] else value_words(view["value"] or "", view["unit"] or "", declared)
    )
    conclusion = Sentence(view["subject"]["name"], declared.shown_title, target)
    premises = list({premise["id"]: premise for premise in view["premises"]}.values())[: _MOST_FACTS - 1]
    exhibits = [Exhibit(premise, _("It would follow from")) for premise in premises]
    exhibits.append(Exhibit(view["contradicts"], _("But it contradicts")))
    choices = [
        Choice(
            f"reject_{number}",
            _("Fact %(number)d is wrong") % {"number": number},
            str(number),
            action={"kind": "reject", "fact": fact["id"]},
        )
        for number, fact in enumerate([*premises, view["contradicts"]], 1)
    ]
    choices.append(Choice("leave", _("Leave it"), "k", _("The stated facts stay, and nothing is added.")))
    return Card(
        str(view["id"]),
        _("These cannot all be true. Which is wrong?"),
        exhibits,
        choices,
        _("This was not added: %(conclusion)s.") % {"conclusion": conclusion},
    )


def _misfit(fact: FactView, ontology: Ontology) -> Card:
    declared, titles = ontology.properties[fact["property"]], class_titles(ontology)
    expectations = {
        "domain": (_("“%(property)s” expects a subject of another kind: %(classes)s."), declared.domain),
        "range": (_("“%(property)s” expects an object of another kind: %(classes)s."), declared.range),
        "no_date": (_("“%(property)s” expects a date, and these words give none."), ()),
        "no_number": (_("“%(property)s” expects a number, and these words give none."), ()),
    }
    lead = " ".join(
        words % {"property": declared.shown_title, "classes": ", ".join(titles.get(key, key) for key in classes)}
        for words, classes in map(expectations.__getitem__, fact["flags"])
    )
    choices = [
        Choice("leave", _("Yes, keep it"), "y", _("It stays as it is.")),
        Choice("reject", _("No, it is wrong"), "n", _("It was never true."), {"kind": "reject", "fact": fact["id"]}),
    ]
    return Card(str(fact["id"]), _("This looks unusual. Is it right?"), [Exhibit(fact)], choices, lead)
