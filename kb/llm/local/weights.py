"""Finds the local model's GGUF file, fetching it on first need."""

import io
import logging
import re
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

from filelock import FileLock
from tqdm import tqdm

from kb.llm.errors import ModelError
from kb.quotes import squeeze

READY_BUILD = "ggml-org/SmolLM3-3B-GGUF/SmolLM3-Q4_K_M.gguf"
PUBLISHER = "HuggingFaceTB/SmolLM3-3B"
PACKED = f"{PUBLISHER}/SmolLM3-Q4_0.gguf"

Report = Callable[[str], None]

_HUB_FILE = re.compile(r"\w[\w.-]*(/\w[\w.-]*){2,}\.gguf")
log = logging.getLogger(__name__)


def model_file(cache: Path, name: str, report: Report) -> Path:
    """`name` is a path, `owner/repository/file.gguf` on the hub, or empty for the default model."""
    if name and (path := Path(name).expanduser()).is_file():
        return path.resolve()
    if name and not _HUB_FILE.fullmatch(name):
        raise ModelError(f"FACTLEDGER_LOCAL_MODEL is {name!r}: neither a file nor owner/repository/file.gguf.")
    folder = cache / "models"
    if found := _fetched(folder, name):
        return found

    from httpx2 import HTTPError

    report("Fetching the local model")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / "fetch.lock"):
            return _fetched(folder, name) or _fetch(folder, name, report)
    except (OSError, HTTPError) as error:
        raise ModelError(
            f"Could not fetch the local model {name or READY_BUILD}: {cause_of(error)}. "
            "Retry, or name a GGUF file in FACTLEDGER_LOCAL_MODEL, or an endpoint's model in FACTLEDGER_MODEL."
        ) from error


def is_fetched(cache: Path, name: str) -> bool:
    """False only for a model that is still to be downloaded."""
    return bool(_fetched(cache / "models", name) or (name and not _HUB_FILE.fullmatch(name)) or Path(name).is_file())


def _fetched(folder: Path, name: str) -> Path | None:
    paths = [folder / name] if name else [folder / READY_BUILD, folder / PACKED]
    return next((path for path in paths if path.is_file()), None)


def _fetch(folder: Path, name: str, report: Report) -> Path:
    """Works in a folder of its own and renames last, so a file under its final name is always whole."""
    is_ready = bool(name) or _is_served(READY_BUILD)
    name = (name or READY_BUILD) if is_ready else PACKED
    repository, filename = _split(name)
    unfinished = folder / "unfinished" / repository
    if is_ready:
        download(repository, filename, unfinished, _percentages("Fetching the local model", report))
    else:
        _pack_from_publisher(unfinished, unfinished / filename, report)
    target = folder / name
    target.parent.mkdir(parents=True, exist_ok=True)
    (unfinished / filename).replace(target)
    shutil.rmtree(unfinished)
    return target


def _split(name: str) -> tuple[str, str]:
    owner, repository, filename = name.split("/", 2)
    return f"{owner}/{repository}", filename


def _is_served(name: str) -> bool:
    from huggingface_hub import get_hf_file_metadata, hf_hub_url
    from huggingface_hub.errors import HfHubHTTPError

    try:
        get_hf_file_metadata(hf_hub_url(*_split(name)))
    except HfHubHTTPError as error:
        if error.response.status_code not in (401, 403, 404):
            raise
        return False
    return True


def _pack_from_publisher(folder: Path, target: Path, report: Report) -> None:
    from kb.llm.local import pack

    for filename in pack.SMALL_FILES:
        download(PUBLISHER, filename, folder, lambda share: None)
    shards = sorted(set(pack.shards(folder).values()))
    for number, shard in enumerate(shards, 1):
        activity = f"Fetching the local model, part {number} of {len(shards)}"
        download(PUBLISHER, shard, folder, _percentages(activity, report))
    pack.pack(folder, target, _percentages("Packing the local model", report))


def cause_of(failure: Exception) -> str:
    """Why a download failed, on one line."""
    return squeeze(str(failure.__cause__ or failure)).rstrip(".")


def download(repository: str, filename: str, folder: Path, progress: Callable[[float], None]) -> None:
    from huggingface_hub import hf_hub_download

    class Meter(tqdm):  # type: ignore[type-arg]
        def __init__(self, **options: Any) -> None:
            super().__init__(**{**options, "file": io.StringIO(), "disable": False})

        def display(self, msg: str | None = None, pos: int | None = None) -> None:
            if self.total:
                progress(self.n / self.total)

    hf_hub_download(repository, filename, local_dir=folder, tqdm_class=Meter)


def _percentages(activity: str, report: Report) -> Callable[[float], None]:
    """Reports each new percentage, and logs each new tenth."""
    last = -1

    def progress(share: float) -> None:
        nonlocal last
        percent = int(share * 100)
        if percent // 10 > last // 10:
            log.info("%s: %d%%", activity, percent)
        if percent > last:
            last = percent
            report(f"{activity}: {percent}%")

    return progress
