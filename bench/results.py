"""Figures, and the files that benchmarks read and write."""

import gzip
import json
import zlib
from pathlib import Path
from statistics import NormalDist
from typing import Any, TypeVar

from django.conf import settings
from django.utils import timezone
from pydantic import BaseModel, RootModel

from kb.errors import Invalid
from kb.inputs import parse

Item = TypeVar("Item", bound=BaseModel)


def share(part: float, whole: float) -> float | None:
    """None when there was nothing to measure, which is neither a pass nor a failure."""
    return part / whole if whole else None


def wilson_interval(part: int, whole: int) -> tuple[float, float] | None:
    """The 95% confidence interval of a share."""
    if not whole:
        return None
    z = NormalDist().inv_cdf(0.975)
    middle, reach = part + z**2 / 2, z * (part * (whole - part) / whole + z**2 / 4) ** 0.5
    return max(0, (middle - reach) / (whole + z**2)), min(1, (middle + reach) / (whole + z**2))


def percent(value: float | None) -> str:
    return "n/a" if value is None else f"{value:.1%}"


def read_json(path: Path) -> Any:
    try:
        data = path.read_bytes()
        return json.loads(gzip.decompress(data) if path.suffix == ".gz" else data)
    except (OSError, EOFError, ValueError, zlib.error) as error:
        raise Invalid(f"cannot be read as JSON ({getattr(error, 'strerror', None) or error})", str(path)) from None


def read_list(path: Path, item: type[Item], what: str) -> list[Item]:
    data = read_json(path)
    try:
        return parse(RootModel[list[item]], data).root  # type: ignore[valid-type]
    except Invalid as error:
        raise Invalid(f"is not {what} ({error})", str(path)) from None


def default_output(benchmark: str) -> Path:
    folder: Path = settings.FACTLEDGER_HOME / "bench"
    folder.mkdir(parents=True, exist_ok=True)
    return folder / f"{benchmark}-{timezone.now():%Y%m%d-%H%M%S}.json"


def check_writable(path: Path) -> None:
    """A long run must not find out at its end that it has nowhere to put its result."""
    if path.exists() and not path.is_file():
        raise Invalid("is not a regular file", str(path))
    try:
        _draft_of(path).touch()
        _draft_of(path).unlink()
    except OSError as error:
        raise Invalid(f"cannot be written ({error.strerror})", str(path)) from None


def write_json(path: Path, result: BaseModel) -> None:
    """The file is whole at every moment, even if the run is stopped."""
    _draft_of(path).write_text(result.model_dump_json(indent=2) + "\n", encoding="utf-8")
    _draft_of(path).replace(path)


def _draft_of(path: Path) -> Path:
    return path.with_name(f"{path.name}.part")
