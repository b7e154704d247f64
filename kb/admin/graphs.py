"""An entity among its neighbours. Each path reads from left to right as a fact does: subject, property, object."""

from collections.abc import Callable, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple
from unicodedata import east_asian_width

from django.utils import timezone
from django.utils.translation import gettext as _

from kb.admin.fact_rows import FactRow
from kb.admin.lanes import LaneKey

WIDTH, ROW = 1000, 34
MOST_IN_A_BRANCH = 6
# Across the left half; the right half mirrors it.
_NODE, _LABEL, _CENTRE = (4, 190), (228, 378), 412
_LETTERS = 25


class Node(NamedTuple):
    label: str
    description: str
    link: str
    classes: str


class Branch(NamedTuple):
    """The neighbours through one property, on one side."""

    label: str
    label_x: int
    y: int
    trunk: str
    # Each with its box's x and y, and the path to it.
    nodes: list[tuple[Node, int, int, str]]


class Graph(NamedTuple):
    name: str
    height: int
    middle: int
    branches: list[Branch]


def neighbourhood(
    name: str,
    entity_id: int,
    rows: Sequence[FactRow],
    totals: Mapping[LaneKey, int],
    entity_link: Callable[[int], str],
    lane_link: Callable[[LaneKey], str],
) -> Graph | None:
    lanes: dict[LaneKey, dict[int, list[FactRow]]] = {}
    for row in reversed(rows):
        if target := row.fact["object"]:
            incoming = row.fact["subject"]["id"] != entity_id
            other = row.fact["subject"] if incoming else target
            lanes.setdefault((row.fact["property"], incoming), {}).setdefault(other["id"], []).append(row)
    sides: dict[bool, list[tuple[str, list[Node]]]] = {True: [], False: []}
    for key, neighbours in sorted(lanes.items()):
        shown = list(neighbours.items())[:MOST_IN_A_BRANCH]
        nodes = [_node(facts, key[1], entity_link(other)) for other, facts in shown]
        if (more := totals[key] - sum(len(facts) for _other, facts in shown)) > 0:
            label = _("and %(number)s more") % {"number": f"{more:,}"}
            nodes.append(Node(label, label, lane_link(key), "more"))
        sides[key[1]].append((shown[0][1][0].property, nodes))
    if not lanes:
        return None
    middle = (max(sum(len(nodes) for _title, nodes in side) for side in sides.values()) * ROW + 16) // 2
    branches = [branch for incoming, side in sides.items() for branch in _lay_out(side, incoming, middle)]
    return Graph(_fitted(name, _LETTERS - 3), 2 * middle, middle, branches)


def _node(rows: list[FactRow], incoming: bool, link: str) -> Node:
    facts, today = [row.fact for row in rows], timezone.localdate().isoformat()
    other = facts[0]["subject"] if incoming else facts[0]["object"]
    assert other
    marks = {
        "disputed": any(fact["disputed"] for fact in facts),
        "derived": all(fact["derived"] for fact in facts),
        "ended": all(not fact["holds_from"] or (fact["holds_to"] or today) < today for fact in facts),
    }
    description = " · ".join([other["name"], *(row.interval.words for row in rows)])
    return Node(_fitted(other["name"]), description, link, " ".join(mark for mark in marks if marks[mark]))


def _lay_out(side: list[tuple[str, list[Node]]], is_left: bool, middle: int) -> list[Branch]:
    def across(x: int) -> int:
        return x if is_left else WIDTH - x

    def curve(x: int, y: int, to_x: int, to_y: int) -> str:
        bend = across((x + to_x) // 2)
        return f"M{across(x)} {y}C{bend} {y} {bend} {to_y} {across(to_x)} {to_y}"

    tops = list(accumulate((len(nodes) * ROW for _title, nodes in side), initial=0))
    branches = []
    for (title, nodes), top in zip(side, tops, strict=False):
        places = [middle - tops[-1] // 2 + top + ROW // 2 + ROW * index for index in range(len(nodes))]
        y, box = (places[0] + places[-1]) // 2, min(map(across, _NODE))
        trunk = f"{curve(_CENTRE, middle, _LABEL[1], y)}H{across(_LABEL[0])}"
        placed = [(node, box, at, curve(_LABEL[0], y, _NODE[1], at)) for node, at in zip(nodes, places, strict=True)]
        branches.append(Branch(f"{_fitted(title, _LETTERS - 2)} →", across(sum(_LABEL) // 2), y, trunk, placed))
    return branches


def _fitted(text: str, letters: int = _LETTERS) -> str:
    """SVG text does not wrap. A Chinese character takes the room of two letters."""
    widths = list(accumulate(2 if east_asian_width(letter) in "WF" else 1 for letter in text))
    return text if widths[-1] <= letters else text[: sum(width < letters for width in widths)] + "…"
