"""What the model is asked. It sees a question with its names and dates masked, and only ever picks from lists."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from django.utils.text import Truncator

from kb.llm.client import Model
from kb.llm.errors import BadReply
from kb.ontology.schema import Property

Ask = Literal["fact", "before", "after", "changes", "why", "text", "profile", "chat"]
End = Literal["subject", "object"]
# The property that is asked about, and any that leads to those whose it is.
Path = tuple[str, str | None]

NONE = "none"
PURPOSE = "chat"
_LONGEST_DESCRIPTION = 100
_WITHOUT_A_PROPERTY: dict[str, Ask] = {"@everything": "profile", "@documents": "text", "@nothing": "chat"}

_INSTRUCTIONS = """Say which property of a database answers the question.
If none does: @everything = all about one thing, @documents = search the texts, @nothing = small talk.

Examples from another database:
Who trained Club X in DATE1? {"find":"coaches"}
Where was the coach of Club X born? {"find":"birthplace of coaches"}
Who was the trainer of Club X? {"find":"coaches"}
May Club X keep pets? {"find":"@documents"}
Describe Person X {"find":"@everything"}
How big is Person X's club? {"find":"members of plays_for"}
Write me a poem {"find":"@nothing"}

Properties of this database:
"""
_WHICH_CLOCK = "\nknown_on: the date at which the database held the belief, or none if the dates are those of events."


class Form(NamedTuple):
    ask: Ask
    property: str | None = None
    via: str | None = None
    known_on: str | None = None


def fill(
    model: Model, question: str, properties: Sequence[Property], paths: Sequence[Path], dates: Sequence[str]
) -> Form:
    """`dates` are those that may be on the base's own clock. The constant part comes first, for the prefix cache."""
    forms = {f"{key} of {via}" if via else key: Form("fact", key, via) for key, via in paths}
    forms |= {words: Form(ask) for words, ask in _WITHOUT_A_PROPERTY.items()}
    choices = {"find": list(forms)} | ({"known_on": [*dates, NONE]} if dates else {})
    schema = {
        "type": "object",
        "properties": {name: {"type": "string", "enum": options} for name, options in choices.items()},
        "required": list(choices),
        "additionalProperties": False,
    }
    messages = [
        {"role": "system", "content": _INSTRUCTIONS + "\n".join(map(_described, properties))},
        {"role": "user", "content": question + (_WHICH_CLOCK if dates else "")},
    ]
    reply = model.structured(PURPOSE, messages, schema, max_tokens=120)
    if any(reply[name] not in options for name, options in choices.items()):
        raise BadReply(f"{model.name} chose something that it was not offered. Put the question another way.")
    return forms[reply["find"]]._replace(known_on=reply["known_on"] if dates else None)


def _described(declared: Property) -> str:
    words = Truncator(" ".join((declared.description or declared.title).split())).chars(_LONGEST_DESCRIPTION)
    return f"{declared.key}: {words}"


def which_end(model: Model, question: str, name: str, declared: Property) -> End:
    """For a property that the name could stand at either end of."""
    prompt = (
        f"{_described(declared)}\n\nQuestion: {question}\n\nWhich pattern finds the answer?\n"
        f"A. {name} {declared.title} ___\nB. ___ {declared.title} {name}\nAnswer A or B."
    )
    odds = model.choose(PURPOSE, [{"role": "user", "content": prompt}], ["A", "B"])
    return "subject" if odds["A"] >= odds["B"] else "object"
