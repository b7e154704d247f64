"""Fits the local model's calibration: for each kind of action, how often a verdict with a given score was right."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from bench.govern.run import Outcome
from governance.governor.checks import SURE
from governance.governor.questions.calibration import Curve

Sample = tuple[float, bool]


@dataclass
class _Block:
    least: float
    most: float
    right: int
    count: int

    @property
    def confidence(self) -> float:
        """The rule of succession: a short run of right verdicts proves little, and it takes five to reach 0.85."""
        return (self.right + 1) / (self.count + 2)


def curves(outcomes: Iterable[Outcome]) -> dict[str, Curve]:
    samples: dict[str, list[Sample]] = defaultdict(list)
    for decision in (decision for outcome in outcomes for decision in outcome.decisions):
        if decision.score is not None:
            samples[decision.action].append((decision.score, decision.right))
    return {kind: fit(found) for kind, found in sorted(samples.items())}


def fit(samples: Sequence[Sample]) -> Curve:
    """Isotonic regression, by pooling adjacent violators."""
    blocks: list[_Block] = []
    for score, right in sorted(samples):
        blocks.append(_Block(score, score, right, 1))
        while len(blocks) > 1 and _violates(*blocks[-2:]):
            upper, lower = blocks.pop(), blocks[-1]
            lower.most, lower.right, lower.count = upper.most, lower.right + upper.right, lower.count + upper.count
    sure = [block for block in blocks if block.confidence >= SURE]
    return Curve(
        steps=[(block.least, round(block.confidence, 3)) for block in blocks],
        sure=sum(block.count for block in sure),
        right=sum(block.right for block in sure),
    )


def _violates(lower: _Block, upper: _Block) -> bool:
    return lower.most == upper.least or lower.right / lower.count >= upper.right / upper.count
