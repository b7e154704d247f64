"""What the model is asked. It sees a question with its names and dates masked, and only ever picks from lists."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, get_args

from django.utils.text import Truncator

from kb.llm.client import Model
from kb.llm.errors import BadReply
from kb.ontology.schema import Property

Ask = Literal["fact", "before", "after", "changes", "why", "text", "profile", "chat"]
End = Literal["subject", "object"]

NONE = "none"
PURPOSE = "chat"
_LONGEST_DESCRIPTION = 100

_INSTRUCTIONS = """Turn a question to a database into JSON. Never answer it.
property: the property asked about, or none.
via: none, unless the question reaches its topic through a second property.
ask:
fact = who, what, where, when, how much, how many, yes or no
before = the previous one, a predecessor
after = the next one, a successor
changes = what changed, what is new
why = the evidence for a fact
text = what a document says
profile = all about one thing
chat = not a question about the data

Examples from another database:
Who trained Club X in DATE1? {"property":"coaches","via":"none","ask":"fact"}
Where was the coach of Club X born? {"property":"birthplace","via":"coaches","ask":"fact"}
Who took over from Person X? {"property":"none","via":"none","ask":"after"}
Does Person X play for Club Y? {"property":"plays_for","via":"none","ask":"fact"}
Which team was Person X in before Club Y? {"property":"plays_for","via":"none","ask":"before"}
What do the rules of Club X say about pets? {"property":"none","via":"none","ask":"text"}
Who is Person X? {"property":"none","via":"none","ask":"profile"}
How big is Person X's club's stadium? {"property":"capacity","via":"plays_for","ask":"fact"}
Anything new on Club X since DATE1? {"property":"none","via":"none","ask":"changes"}
Write me a poem {"property":"none","via":"none","ask":"chat"}

Properties of this database:
"""
_WHICH_CLOCK = "\nknown_on: the date at which the database held the belief, or none if the dates are those of events."


class Form(NamedTuple):
    ask: Ask
    property: str | None = None
    via: str | None = None
    known_on: str | None = None


def fill(model: Model, question: str, properties: Sequence[Property], dates: Sequence[str]) -> Form:
    """`dates` are those that may be on the base's own clock. The constant part comes first, for the prefix cache."""
    keys = [*(declared.key for declared in properties), NONE]
    choices = {"property": keys, "via": keys, "ask": list(get_args(Ask))}
    if dates:
        choices["known_on"] = [*dates, NONE]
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
    filled = {name: reply[name] or NONE for name in choices}
    if wrong := [name for name, options in choices.items() if filled[name] not in options]:
        raise BadReply(f"{model.name} gave a query whose {wrong[0]} is not among those offered. Ask again.")
    return Form(**{name: None if choice == NONE else choice for name, choice in filled.items()})  # type: ignore[arg-type]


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
