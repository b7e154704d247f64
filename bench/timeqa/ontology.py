"""The one-property ontology under which an article is read.

What each Wikidata property links, and whether it has one value at a time, is model-labelled from its meaning.
"""

from pathlib import Path

from pydantic import RootModel

from bench.api import Json
from bench.results import read_json
from kb.errors import Invalid
from kb.inputs import parse

LABELS_FILE = "timeqa-properties.json"

_CLASSES = [
    {"key": "person", "label": "Person", "description": "A named human being."},
    {"key": "organization", "label": "Organization", "description": "A company, institution, party, team or unit."},
    {"key": "place", "label": "Place", "description": "A country, region, town, site or building."},
    {"key": "thing", "label": "Thing", "description": "A named vehicle, work, office, award or event."},
]
_ABOUT_PEOPLE = "P26 P27 P39 P40 P54 P69 P97 P102 P106 P108 P241 P410 P551 P734 P800 P937 P1416 P2632 P2962 P5096 P6087"
_RANGES = {
    "person": "P6 P26 P35 P40 P98 P127 P138 P169 P175 P286 P371 P466 P488 P1037 P1075 P1308 P4791",
    "organization": "P54 P69 P102 P108 P118 P123 P127 P137 P176 P195 P241 P264 P355 P449 P463 P466 P608 P710 P749 "
    "P1365 P1366 P1416 P1830 P6087",
    "place": "P17 P27 P36 P47 P115 P138 P150 P159 P276 P551 P559 P608 P937 P1376 P2632 P8047",
    "thing": "P121 P166 P800 P1344 P5096",
}
_FUNCTIONAL = (
    "P6 P17 P26 P35 P36 P54 P98 P102 P115 P118 P123 P127 P137 P138 P159 P169 P195 P241 P276 P286 P410 P488 P551 "
    "P734 P749 P937 P1037 P1075 P1308 P1448 P2561 P2632 P4791 P6087 P8047"
)


def read_labels(articles_path: Path, needed: set[str]) -> dict[str, str]:
    """Wikidata's label for each property id, from the file beside the articles."""
    path = articles_path.with_name(LABELS_FILE)
    labels = parse(RootModel[dict[str, str]], read_json(path)).root
    if missing := needed - labels.keys():
        raise Invalid(f"has no label for {', '.join(sorted(missing))}", str(path))
    return labels


def declaration(property_id: str, label: str) -> Json:
    """A property that links to none of the classes, such as a rank or a name, takes text."""
    classes = [class_key for class_key, ids in _RANGES.items() if property_id in ids.split()]
    declared = {
        "key": "_".join(label.replace("/", " or ").split()),
        "label": label,
        "domain": ["person"] if property_id in _ABOUT_PEOPLE.split() else [],
        "functional": property_id in _FUNCTIONAL.split(),
        **({"range": classes} if classes else {"datatype": "text"}),
    }
    return {"classes": _CLASSES, "properties": [declared]}
