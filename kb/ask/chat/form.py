"""What the model is asked. It sees a question with its names and dates masked, and only ever picks from a list."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from string import ascii_uppercase

from kb.ask.chat.query import End
from kb.ask.chat.weighing import Weighed
from kb.ask.tools.lines import one_line
from kb.llm.client import Model
from kb.llm.usage import require_budget
from kb.ontology.schema import Property

PURPOSE = "chat"
MOST_REQUESTS = 2
MOST_OFFERED = 10
# A property this far behind the likeliest is not offered.
_WITHIN = 2.6
# The weight of "something else": a little less than that of a property which fits, but which no word signals.
_SOMETHING_ELSE = 2.0
# A small model is surer of its letter than it should be. One that is certain still overrules any weight.
_TRUST = 0.5
_LONGEST_DESCRIPTION = 100
# Told to answer with a letter, a small model starts a sentence half of the time. Shown, it does not.
_ONE_LETTER = (
    {"role": "user", "content": "Reply with a letter. Which is a fruit?\nA. stone\nB. pear"},
    {"role": "assistant", "content": "B"},
)


@dataclass
class Form:
    """The choices that one question leaves open. Once its requests are spent, code's best guess stands."""

    model: Model
    requests_left: int = MOST_REQUESTS
    has_guessed_an_end: bool = False

    def _odds(self, question: str, asking: str, options: Sequence[str]) -> list[float] | None:
        if not self.requests_left:
            return None
        if self.requests_left == MOST_REQUESTS and self.model.base:
            require_budget(self.model.base)
        made = len(self.model.calls)
        letters = list(ascii_uppercase[: len(options)])
        listed = "\n".join(f"{letter}. {option}" for letter, option in zip(letters, options, strict=True))
        prompt = f'Question: "{question}"\n{asking}\n{listed}'
        odds = self.model.choose(PURPOSE, [*_ONE_LETTER, {"role": "user", "content": prompt}], letters)
        # A reply that had to be asked for again counts twice.
        self.requests_left = max(self.requests_left - max(len(self.model.calls) - made, 1), 0)
        return [odds[letter] for letter in letters]

    def which_property(self, question: str, weighed: Sequence[Weighed]) -> Weighed | None:
        """The model's odds times code's weights. It is not asked when one property accounts for every word."""
        if not weighed:
            return None
        best, *others = weighed
        if best.accounts_for_all and all(one.weight <= best.weight - one.accounts_for_all for one in others):
            return best
        near = [one for one in weighed[:MOST_OFFERED] if one.is_signalled or one.weight > best.weight - _WITHIN]
        options = [*(_described(one.declared) for one in near), "something else"]
        odds = self._odds(question, "What does it ask about?", options) or [1.0] * len(options)
        weights = [*(one.weight for one in near), _SOMETHING_ELSE]
        chosen = max(range(len(options)), key=lambda number: odds[number] ** _TRUST * math.exp(weights[number]))
        return near[chosen] if chosen < len(near) else None

    def which_end(self, question: str, name: str, declared: Property) -> End | None:
        """For a property that the name could stand at either end of."""
        patterns = [f"{name} {declared.title} Norvale.", f"Norvale {declared.title} {name}."]
        odds = self._odds(question, "The answer is Norvale. So which is true?", patterns)
        self.has_guessed_an_end = odds is not None
        return None if odds is None else "subject" if odds[0] >= odds[1] else "object"

    def which_clock(self, question: str, dates: Sequence[str]) -> int | None:
        """The date that is on the base's own clock, if any is."""
        options = [*(f"We held the belief on {date}." for date in dates), "The question does not say when we held it."]
        odds = self._odds(question, "When did we hold the belief that it asks about?", options) or []
        chosen = max(range(len(odds)), key=odds.__getitem__, default=len(dates))
        return chosen if chosen < len(dates) else None


def _described(declared: Property) -> str:
    description = one_line(declared.description, _LONGEST_DESCRIPTION)
    return f"{declared.title}: {description}" if description else declared.title
