"""The model-labelled items of `bench_govern`. Each is a few documents that leave one item in a queue.

A line `== QUEUE` opens a section, with any notes right under it. Blank lines separate its items:

    # KIND: RIGHT ACTION [DATE], ANOTHER RIGHT ACTION     `?` when only a person can know
    DATE NAME: TEXT => SUBJECT | PROPERTY | OBJECT OR VALUE | START..END @CONFIDENCE; ANOTHER STATEMENT

A document's date is `-` when it has none, and a repeated name is a new version. The quote is the whole text, or the
part in braces. A mention is `NAME[ = OTHER NAME][ #KEY][/CLASS]`; its class defaults to the property's first.
The kind `reader` marks what the local model's reader really proposed.
"""

import json
import re
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

_MENTION = re.compile(r"(?P<name>.+?)(?: = (?P<other>.+?))?(?: #(?P<key>\w+))?(?:/(?P<class>\w+))?")
_DOCUMENT = re.compile(r"(?P<date>\S+) (?P<name>[^:]+): (?P<text>.+?)(?: => (?P<statements>.+))?")


@dataclass(frozen=True)
class Item:
    id: str
    # "duplicates", "facts" or "conflicts".
    queue: str
    kind: str
    real: bool
    # Bodies for `POST …/documents`, in order, into a new base with the business pack.
    documents: list[dict[str, Any]]
    # Every right action, with its date if it needs one. Empty when only a person can know.
    right: dict[str, str | None]


def load_items(part: str) -> list[Item]:
    pack = json.loads(files("kb.ontology").joinpath("packs/business.json").read_text("utf-8"))
    properties = {declared["key"]: declared for declared in pack["properties"]}
    items: list[Item] = []
    queue = ""
    for block in files(__name__).joinpath(f"{part}.txt").read_text("utf-8").strip().split("\n\n"):
        heading, *lines = block.splitlines()
        if heading.startswith("== "):
            queue = heading.removeprefix("== ")
            continue
        kind, verdict = heading.removeprefix("# ").split(": ")
        actions = [action.partition(" ") for action in verdict.split(", ") if action != "?"]
        documents = [_document(line, properties) for line in lines]
        right = {action: date or None for action, _, date in actions}
        items.append(Item(f"{part}-{len(items) + 1}", queue, kind, kind == "reader", documents, right))
    return items


def _document(line: str, properties: dict[str, Any]) -> dict[str, Any]:
    found = _parts(_DOCUMENT, line)
    marked = re.search(r"\{(.+)\}", found["text"])
    quote = marked[1] if marked else found["text"]
    statements = found["statements"].split("; ") if found["statements"] else []
    return {
        "name": found["name"],
        "date": None if found["date"] == "-" else found["date"],
        "text": re.sub("[{}]", "", found["text"]),
        "statements": [_statement(statement, properties) | {"quote": quote} for statement in statements],
    }


def _statement(spelling: str, properties: dict[str, Any]) -> dict[str, Any]:
    subject, key, target, *details = spelling.split(" | ")
    declared = properties[key]
    statement: dict[str, Any] = {"subject": _mention(subject, declared["domain"]), "property": key}
    if "range" in declared:
        statement["object"] = _mention(target, declared["range"])
    elif declared["datatype"] == "number":
        statement["value"], statement["unit"] = target.split()
    else:
        statement["value"] = target
    for detail in " ".join(details).split():
        if detail.startswith("@"):
            statement["confidence"] = float(detail[1:])
        else:
            statement["valid_from"], statement["valid_to"] = (date or None for date in detail.split(".."))
    return statement


def _mention(spelling: str, classes: list[str]) -> dict[str, Any]:
    found = _parts(_MENTION, spelling)
    other_names = [found["other"]] if found["other"] else []
    return {
        "name": found["name"],
        "class": found["class"] or classes[0],
        "key": found["key"],
        "other_names": other_names,
    }


def _parts(pattern: re.Pattern[str], text: str) -> dict[str, Any]:
    if found := pattern.fullmatch(text):
        return found.groupdict()
    raise ValueError(f"Not a part of an item: {text}")
