"""Lets the errata agent review a base that has been read."""

from pydantic import BaseModel

from bench.api import BaseApi
from bench.reading import stamp_when_idle
from errata.account import totals
from errata.job import errata
from kb.switches import save_settings


class Review(BaseModel):
    """`account` counts facts flagged and sampled, requests, and verdicts such as "retract held"."""

    account: dict[str, int]
    error: str


def review(api: BaseApi) -> Review:
    """What the gate holds for a person stays held, and so counts as kept."""
    save_settings(api.base, errata=True)
    stamp_when_idle(api)
    found = totals(api.base)
    verdicts = {
        f"{kind} {status}": count for kind, counts in found["verdicts"].items() for status, count in counts.items()
    }
    counts = {name: found[name] for name in ("flagged", "sampled", "malformed", "requests")}
    return Review(account=counts | verdicts, error=errata.describe(api.base)["error"])
