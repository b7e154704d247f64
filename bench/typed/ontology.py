"""The data set's properties as an ontology: the file beside the data, and what ontology.toml adds to it."""

import re
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from bench.api import Json
from bench.results import read_list
from kb.inputs import parse
from kb.ontology.schema import Class, Ontology, Property

PROPERTIES_FILE = "redocred-properties.json"

Kind = Literal["PER", "ORG", "LOC", "MISC", "TIME", "NUM"]

_AUTHORED = tomllib.loads(Path(__file__).with_name("ontology.toml").read_text(encoding="utf-8"))
_CLASSES: dict[Kind, list[str]] = {
    "PER": ["person"],
    "ORG": ["organization"],
    "LOC": ["country", "division", "continent", "water", "site"],
    "MISC": ["work", "event", "language", "thing"],
}


class Listed(BaseModel):
    id: str
    label: str
    domain: list[Kind]
    range: list[Kind]

    @property
    def key(self) -> str:
        return "_".join(re.findall(r"\w+", self.label.lower()))


def read_properties(data_path: Path) -> list[Listed]:
    return read_list(data_path.with_name(PROPERTIES_FILE), Listed, "a list of properties")


def ontology_for(listed: Sequence[Listed]) -> Ontology:
    """An axiom that names a property which the file lacks is left out."""
    authored: dict[str, Json] = _AUTHORED["properties"]
    helpers = {name: name.lower() for name in authored if not name[1:].isdigit()}
    keys = helpers | {each.id: each.key for each in listed}
    from_file = {each.id: _as_listed(each) for each in listed}
    properties = []
    for name, key in keys.items():
        fields = {"key": key, "temporal": "timeless", **from_file.get(name, {}), **authored.get(name, {})}
        fields["inverse_of"] = keys.get(fields.get("inverse_of", ""))
        fields["sub_property_of"] = [keys[other] for other in fields.get("sub_property_of", ()) if other in keys]
        fields["chains"] = [[keys[a], keys[b]] for a, b in fields.get("chains", ()) if a in keys and b in keys]
        properties.append(parse(Property, fields))
    return Ontology([parse(Class, each) for each in _AUTHORED["classes"]], properties)


def declaration(ontology: Ontology) -> Json:
    return {
        "classes": [each.model_dump(mode="json") for each in ontology.classes.values()],
        "properties": [each.model_dump(mode="json") for each in ontology.properties.values()],
    }


def _as_listed(listed: Listed) -> Json:
    def classes(kinds: list[Kind]) -> list[str]:
        return [key for kind in kinds for key in _CLASSES.get(kind, ())]

    target: Json = {"datatype": "date"} if listed.range == ["TIME"] else {"range": classes(listed.range)}
    return {"label": listed.label, "domain": classes(listed.domain), **target}
