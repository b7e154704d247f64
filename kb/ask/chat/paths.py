"""From the entity that a question names to what it asks: one property, or two in turn."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from kb.ask.chat import cues
from kb.ask.chat.directions import end_by_wording
from kb.ask.chat.form import Form
from kb.ask.chat.query import End
from kb.ask.chat.question import placeholder
from kb.ask.chat.weighing import ends_for, far_classes, weigh
from kb.ask.chat.words import in_english, stems, topic_stems, without_placeholders
from kb.ontology.schema import Ontology, Property

# "Which town is X's head office in?" takes one step.
_ANY_PLACE = stems("city town place located")


class Step(NamedTuple):
    declared: Property
    # None is either end. Each fact is shown whole, so that cannot mislead.
    end: End | None
    accounts_for_all: bool = True


class Name(NamedTuple):
    placeholder: str
    classes: Sequence[str]


@dataclass(frozen=True)
class Paths:
    ontology: Ontology
    form: Form
    in_use: set[str]
    # Of the entities. A description may rule one out: "a contract that is not a lease".
    names: str = ""
    # Whether documents use these very stems for something that no property stands for.
    is_unbound: Callable[[set[str]], bool] = lambda topic: False

    def one_step(self, masked: str, names: Sequence[Name]) -> Step | None:
        classes = [class_key for name in names for class_key in dict.fromkeys(name.classes)]
        weighed = weigh(self.ontology, masked, classes, self.in_use, self.names)
        if not any(one.is_signalled for one in weighed) and self.is_unbound(topic_stems(without_placeholders(masked))):
            return None
        chosen = self.form.which_property(masked, weighed)
        return chosen and Step(chosen.declared, self._end(masked, names, chosen.declared), chosen.accounts_for_all)

    def two_steps(self, masked: str, name: Name) -> tuple[Step, Step] | None:
        """Code looks for the first, since a small model takes a second hop whenever it is offered one."""
        for phrase in cues.phrases_around(masked, name.placeholder):
            rest = masked.replace(phrase, " ", 1)
            links = [
                one.declared
                for one in weigh(self.ontology, phrase, name.classes, self.in_use, self.names)
                if one.accounts_for_all and not one.declared.datatype and one.declared.key in self.in_use
            ]
            if not (links and topic_stems(in_english(without_placeholders(rest))) - _ANY_PLACE):
                continue
            first = Step(links[0], self._end(f"Who is {phrase}?", [name], links[0]))
            classes = far_classes(first.declared, first.end) if first.end else ()
            reached = Name(placeholder(self.ontology, classes[0] if classes else "thing", 2), classes)
            second = Paths(self.ontology, self.form, set()).one_step(
                masked.replace(phrase, reached.placeholder, 1), [reached]
            )
            return (first, second) if second else None
        return None

    def _end(self, masked: str, names: Sequence[Name], declared: Property) -> End | None:
        """That of the first name that fits."""
        for name in names:
            ends = {end for class_key in name.classes for end in ends_for(self.ontology, declared, class_key)}
            if len(ends) == 1:
                return ends.pop()
            if ends and not declared.symmetric and name.placeholder:
                end = end_by_wording(masked, name.placeholder, declared)
                return end or self.form.which_end(masked, name.placeholder, declared)
        return None
