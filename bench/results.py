"""Figures, and the files that benchmarks read and write."""

import gzip
import json
import zlib
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from kb.errors import Invalid


def share(part: float, whole: float) -> float | None:
    """None when there was nothing to measure, which is neither a pass nor a failure."""
    return part / whole if whole else None


def percent(value: float | None) -> str:
    return "n/a" if value is None else f"{value:.1%}"


def read_json(path: Path) -> Any:
    try:
        data = path.read_bytes()
        return json.loads(gzip.decompress(data) if path.suffix == ".gz" else data)
    except (OSError, EOFError, ValueError, zlib.error) as error:
        raise Invalid(f"cannot be read as JSON ({getattr(error, 'strerror', None) or error})", str(path)) from None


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
