"""Turns the local model's scores into how often such a score was right. `bench_govern --calibrate` writes the file."""

from dataclasses import replace
from functools import cache
from pathlib import Path

from pydantic import BaseModel

from governance.governor.items import Verdict

FILE = Path(__file__).with_name("calibration.json")
LEAST_ACCURACY = 0.97
_EVEN = 0.5


class Curve(BaseModel):
    # From each score up, that confidence.
    steps: list[tuple[float, float]]
    # Of the verdicts that the curve makes sure enough to apply.
    sure: int
    right: int

    @property
    def is_trusted(self) -> bool:
        return self.sure > 0 and self.right / self.sure >= LEAST_ACCURACY

    def confidence(self, score: float) -> float:
        """Below the lowest score that was measured, it falls away with the score."""
        reached = [confidence for least, confidence in self.steps if score >= least]
        return reached[-1] if reached else min(score, self.steps[0][1], _EVEN)


class Calibration(BaseModel):
    # By the model's name, then by the kind of action.
    models: dict[str, dict[str, Curve]] = {}


@cache
def stored() -> Calibration:
    return Calibration.model_validate_json(FILE.read_bytes())


def calibrated(model: str, verdict: Verdict) -> Verdict:
    """Its confidence comes in as a raw score."""
    if not verdict.kind:
        return verdict
    score, curve = verdict.confidence, stored().models.get(model, {}).get(verdict.kind)
    if verdict.caveat or score < _EVEN:
        # It is only proposed in any case, so it has no score for a curve to be fitted on.
        caveat = verdict.caveat or "The model does not bear this out."
        return replace(verdict, confidence=min(score, _EVEN), caveat=caveat)
    if curve is None:
        caveat = "This local model has not been measured on this kind of action, so it only proposes."
        return replace(verdict, score=score, confidence=_EVEN, caveat=caveat)
    caveat = "" if curve.is_trusted else "This local model has not proved right often enough on this kind of action."
    return replace(verdict, score=score, confidence=curve.confidence(score), caveat=caveat)
