"""The Agent tab of the Review page: what the governor proposes, and what it has applied."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from governance.answers import answer_again, answering
from governance.governor import decisions
from governance.governor.items import DATE_FIELDS, KINDS
from governance.models import Decision, Topic
from kb.admin.remarks import remark
from kb.admin.summaries import in_language
from kb.ledger.actions import act
from kb.ledger.write import Actor
from kb.models import Action, Base, Ruling
from kb.periods import period
from kb.review.cards import Answer, Card, Choice, Exhibit, Field, Proposal, Quote, Sentence, Words
from kb.review.queue import Queue, ids_in
from kb.review.registry import queue_named
from kb.wording import period_words

# The people's queues in which each topic's items wait.
_HOMES = {Topic.DUPLICATES: ("duplicates",), Topic.FACTS: ("doubtful", "stale"), Topic.CONFLICTS: ("conflicts",)}
_LABELS: Mapping[str, Words] = {
    "merge": _("Merge them"),
    "keep_apart": _("Keep them apart"),
    "confirm": _("Confirm it"),
    "reject": _("Reject it"),
    "close_old": _("End fact 1"),
    "retime_new": _("Change the start of fact 2"),
    "keep_both": _("Keep both"),
    "reject_new": _("Reject fact 2"),
}
_DATED = {"close_old": _("End fact 1 on %(date)s"), "retime_new": _("Start fact 2 on %(date)s")}
_KEYS = {"close_old": "e", "retime_new": "d", "keep_both": "k", "reject_new": "2"}
_DATE_LABELS = {"close_old": _("Fact 1 ended"), "retime_new": _("Fact 2 started")}


class _DecisionQueue(Queue[Decision]):
    tab = "agent"
    searched = ("summary",)
    kind_field = "kind"
    kinds = _LABELS

    def reopen(self, base: Base, key: str) -> None:
        decisions.reopen(base, int(key))

    def restore(self, base: Base, ruling: Ruling) -> None:
        # An override of what was applied is a batch: the revert, and then the person's action.
        *_before, done = ruling.action.arguments.get("parts") or [ruling.action_id]
        if ruling.choice != "revert":
            answer_again(Decision.objects.all(), ruling, done, agrees=ruling.choice == "accept")


class Proposed(_DecisionQueue):
    name = "agent"
    title = _("Proposed")
    purpose = _("What the governor would do waits here when it is unsure, a check fails, or much depends on it.")
    repeats = True

    def waiting(self, base: Base) -> QuerySet[Decision]:
        return decisions.waiting(base).exclude(kind="")

    def ranked(self, rows: QuerySet[Decision]) -> QuerySet[Decision]:
        """Those held for their impact come first."""
        return rows.order_by("outcome", "-confidence", "id")

    def cards(self, base: Base, rows: Sequence[Decision]) -> list[Card]:
        """Each is its item's own card, with the proposal on it."""
        own: dict[tuple[str, str], Card] = {}
        for topic, names in _HOMES.items():
            keys = [str(row.row) for row in rows if row.queue == topic]
            for queue in map(queue_named, names if keys else ()):
                own |= {(topic, card.key): card for card in queue.cards(base, queue.find(base, keys))}
        shown = _precedents(rows)
        return [_proposed_card(row, own.get((row.queue, str(row.row))), shown) for row in rows]

    def answer(self, base: Base, actor: Actor, row: Decision, answer: Answer) -> None:
        if answer.choice.name == "accept":
            decisions.accept(base, actor, row.id, answer.why)
            return
        with answering(self.waiting(base), base, actor, row.id, agrees=_agrees(answer, row)) as decision:
            decision.action = act(base, actor, answer.action)

    def proposals(self, base: Base, queue: str, keys: Sequence[str]) -> Mapping[str, Proposal]:
        rows = decisions.waiting(base).filter(queue__in=_topics(queue), row__in=ids_in(keys))
        return {str(row.row): replace(_proposal(row, {}), choice=row.kind, values=_values(row)) for row in rows}


class Applied(_DecisionQueue):
    name = "applied"
    title = _("Applied")
    purpose = _("What the governor has done alone is listed here, so that you can check it and take it back.")
    waits = False

    def waiting(self, base: Base) -> QuerySet[Decision]:
        return decisions.standing(base)

    def ranked(self, rows: QuerySet[Decision]) -> QuerySet[Decision]:
        return rows.order_by("-id")

    def cards(self, base: Base, rows: Sequence[Decision]) -> list[Card]:
        shown, lead = _precedents(rows), _("This is how the item looked when the governor decided.")
        question = _("The governor did this. Was it right?")
        return [
            Card(str(row.id), question, _as_seen(row), list(_second_thoughts(row)), lead, _proposal(row, shown))
            for row in rows
        ]

    def answer(self, base: Base, actor: Actor, row: Decision, answer: Answer) -> None:
        match answer.choice.name:
            case "accept":
                decisions.accept(base, actor, row.id, answer.why)
            case "revert":
                decisions.revert(base, actor, row.id, answer.why)
            case kind:
                decisions.override(base, actor, row.id, kind, answer.values, answer.why)


def answer_proposal(ruling: Ruling, answer: Answer) -> None:
    """Settling an item in its own queue answers what the governor proposed for it."""
    proposed = decisions.unanswered(ruling.base).filter(queue__in=_topics(ruling.queue), row=ruling.item)
    ends = {answer.action.get(end) for end in ("entity", "into", "other")}
    for row in proposed.exclude(kind=""):
        # A pair keeps its row when a merge gives it another entity, and that withdraws the proposal.
        if row.queue != Topic.DUPLICATES or ends >= set(row.aliases):
            row.action, row.agreed = ruling.action, _agrees(answer, row)
            row.answered_by, row.answered_at = ruling.action.user, ruling.action.at
            row.save()


def reopen_proposal(action: Action) -> None:
    """Runs inside every write. Once such an answer is undone, the proposal waits again."""
    if action.reverts_id:
        homes = [name for names in _HOMES.values() for name in names]
        for row in Decision.objects.filter(action=action.reverts_id, action__ruling__queue__in=homes).only("id"):
            decisions.reopen(action.base, row.id)


def _topics(queue: str) -> list[Topic]:
    return [topic for topic, names in _HOMES.items() if queue in names]


def _agrees(answer: Answer, row: Decision) -> bool:
    """A merge under the other name agrees with a proposal to merge."""
    return answer.action["kind"] == row.kind and set(answer.values.values()) <= {row.date}


def _proposed_card(row: Decision, own: Card | None, shown: Mapping[int, Action]) -> Card:
    if own is None:
        return Card(str(row.id), _("This was settled a moment ago."), _as_seen(row), [])
    choices: list[Choice] = []
    for choice in own.choices:
        if choice.name == row.kind and (row.date or row.kind not in DATE_FIELDS):
            action = {**(choice.action or {}), **_values(row), **({"quote": row.quote} if row.quote else {})}
            choices.insert(0, Choice("accept", _("Accept"), "y", _summary(row), action))
            if not choice.fields:
                continue
        # On this card y accepts the proposal, so a yes to the item itself is the disagreement.
        choices.append(replace(choice, key="n") if choice.key == "y" else choice)
    return replace(own, key=str(row.id), choices=choices, proposal=replace(_proposal(row, shown), choice="accept"))


def _second_thoughts(row: Decision) -> Iterator[Choice]:
    yield Choice("accept", _("Yes, it was right"), "y", _("It stays as it is."))
    reverting = {"kind": "revert", "action": row.action_id}
    meaning = _("The item goes back to people. Two reverts in seven days switch the governor off.")
    yield Choice("revert", _("Revert it"), "r", meaning, reverting)
    for kind in KINDS[row.queue]:
        fields = [Field(DATE_FIELDS[kind], _DATE_LABELS[kind])] if kind in DATE_FIELDS else []
        if fields or kind != row.kind:
            meaning = _("Reverts what the governor did, and does this instead.")
            yield Choice(kind, _LABELS[kind], _KEYS.get(kind, "n"), meaning, fields=fields)


def _as_seen(row: Decision) -> list[Exhibit]:
    labels: Sequence[Words] = (
        (_("Fact 1, the earlier one"), _("Fact 2, the later one")) if row.queue == Topic.CONFLICTS else ("", "")
    )
    return [
        Exhibit(
            Sentence(**side["claim"]),
            label,
            [
                Quote(one["quote"], one["version"], one["start"], one["end"], one["statement"])
                for one in side["evidence"]
            ],
        )
        for side, label in zip(row.sides, labels, strict=False)
    ]


def _summary(row: Decision) -> Words:
    if row.date:
        return _DATED[row.kind] % {"date": period_words(period(row.date))}
    return _LABELS.get(row.kind, _("No proposal"))


def _values(row: Decision) -> dict[str, str]:
    return {DATE_FIELDS[row.kind]: row.date} if row.date else {}


def _precedents(rows: Sequence[Decision]) -> dict[int, Action]:
    return Action.objects.only("summary", "why").in_bulk({action for row in rows for action in row.precedents})


def _proposal(row: Decision, shown: Mapping[int, Action]) -> Proposal:
    notes = [_("In the current version: “%(quote)s”") % {"quote": row.quote}] if row.quote else []
    for action in (shown[key] for key in row.precedents if key in shown):
        summary = in_language(action.summary)
        words = f"{summary} ({action.why})" if action.why else summary
        notes.append(_("It was shown this decision by a person: %(decision)s.") % {"decision": words})
    confidence = row.confidence if row.kind else None
    reason = " ".join([remark(row.reason), *notes])
    return Proposal(_("The governor"), _summary(row), reason, remark(row.obstacle), confidence)
