"""The governor benchmark's figures, each share with its 95% confidence interval."""

from collections.abc import Iterator, Sequence

from pydantic import BaseModel

from bench.govern.run import Outcome
from bench.results import percent, share, wilson_interval
from governance.models import Topic


class Figures(BaseModel):
    items: int
    not_raised: int
    settled: int
    # Settled items among all, those that were not raised included.
    decided: float | None
    decided_interval: tuple[float, float] | None
    applied: int
    right: int
    # Right decisions among those applied.
    agreement: float | None
    agreement_interval: tuple[float, float] | None
    wrong_merges: int
    proposed: int
    proposed_right: int
    requests_per_item: float | None
    prompt_tokens_per_item: float | None
    cached_tokens_per_item: float | None
    completion_tokens_per_item: float | None


class Part(BaseModel):
    all: Figures
    queues: dict[str, Figures]
    items: list[Outcome]


class Result(BaseModel):
    """The top-level figures are the test part's, and null when it was not run."""

    decided: float | None = None
    agreement: float | None = None
    wrong_merges: int | None = None
    models: list[str]
    parts: dict[str, Part]


def result_of(outcomes: dict[str, list[Outcome]]) -> Result:
    parts = {
        name: Part(
            all=_figures(items),
            queues={topic.value: _figures([item for item in items if item.queue == topic]) for topic in Topic},
            items=items,
        )
        for name, items in outcomes.items()
    }
    headline = parts["test"].all.model_dump(include={"decided", "agreement", "wrong_merges"}) if "test" in parts else {}
    models = sorted({model for items in outcomes.values() for item in items for model in item.models})
    return Result(**headline, models=models, parts=parts)


def _figures(items: Sequence[Outcome]) -> Figures:
    decisions = [decision for item in items for decision in item.decisions]
    applied = [decision.right for decision in decisions if decision.applied]
    proposed = [decision.right for decision in decisions if decision.action and not decision.applied]
    settled, raised = sum(item.settled for item in items), [item for item in items if item.raised]

    def mean(field: str) -> float | None:
        counts = [getattr(item, field) for item in raised]
        return None if None in counts else share(sum(counts), len(counts))

    return Figures(
        items=len(items),
        not_raised=len(items) - len(raised),
        settled=settled,
        decided=share(settled, len(items)),
        decided_interval=wilson_interval(settled, len(items)),
        applied=len(applied),
        right=sum(applied),
        agreement=share(sum(applied), len(applied)),
        agreement_interval=wilson_interval(sum(applied), len(applied)),
        wrong_merges=sum(item.wrong_merges for item in items),
        proposed=len(proposed),
        proposed_right=sum(proposed),
        requests_per_item=mean("requests"),
        prompt_tokens_per_item=mean("prompt_tokens"),
        cached_tokens_per_item=mean("cached_tokens"),
        completion_tokens_per_item=mean("completion_tokens"),
    )


def item_line(item: Outcome) -> str:
    said = [
        f"{'applied' if one.applied else 'proposed'} {f'{one.action} {one.date}'.strip()} "
        f"({'right' if one.right else 'WRONG' if one.applied else 'wrong'})"
        for one in item.decisions
        if one.action
    ]
    return f"{item.id} {item.queue}, {item.kind}: {'; '.join(said) or ('undecided' if item.raised else 'not raised')}"


def report_lines(result: Result) -> Iterator[str]:
    yield f"Model: {', '.join(result.models) or 'none'}. The items are model-labelled. In brackets: 95% intervals."
    for name, part in result.parts.items():
        yield ""
        yield f"{name} part"
        for queue, of in (*part.queues.items(), ("all", part.all)):
            yield (
                f"  {queue:<10}  decided alone {of.settled}/{of.items} {_share(of.decided, of.decided_interval)}, "
                f"agreement {of.right}/{of.applied} {_share(of.agreement, of.agreement_interval)}, "
                f"wrong merges {of.wrong_merges}"
            )
            yield (
                f"  {'':<10}  not raised {of.not_raised}, right proposals {of.proposed_right}/{of.proposed}, "
                f"tokens an item {_count(of.prompt_tokens_per_item)} in ({_count(of.cached_tokens_per_item)} cached) "
                f"and {_count(of.completion_tokens_per_item)} out"
            )


def _share(value: float | None, interval: tuple[float, float] | None) -> str:
    return f"= {percent(value)} [{interval[0]:.0%}, {interval[1]:.0%}]" if interval else "= n/a"


def _count(value: float | None) -> str:
    return "unreported" if value is None else f"{value:,.0f}"
