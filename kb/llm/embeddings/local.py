"""A sentence-transformers model in ONNX form, run in this process and fetched on first need."""

import re
import threading
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from time import monotonic

import numpy as np
from django.conf import settings

from kb.llm.embeddings import PROBE
from kb.llm.embeddings.arrays import Vectors
from kb.llm.errors import ModelError
from kb.llm.local.weights import cause_of, download

TOKENIZER, WEIGHTS = "tokenizer.json", "onnx/model_quantized.onnx"
_OWN_WEIGHTS = (WEIGHTS, "onnx/model.onnx", "model.onnx")
_MOST_TOKENS = 256
_TEXTS_AT_ONCE = 16
# Without a network, every write and every search would otherwise wait for the hub.
_SECONDS_BETWEEN_FETCHES = 60
_REPOSITORY = re.compile(r"\w[\w.-]*/\w[\w.-]*")

_loading = threading.Lock()
_failed_fetches: dict[Path, tuple[float, str]] = {}


class LocalModel:
    def __init__(self, tokenizer: Path, weights: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        rules = Tokenizer.from_file(str(tokenizer))
        rules.truncation, rules.padding = Truncation(_MOST_TOKENS), None
        self._tokenizer = rules.compile()
        options = onnxruntime.SessionOptions()
        # Idle threads would spin, and take the cores from the database and the chat model.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.enable_cpu_mem_arena = False
        self._session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
        self.probe = self.embed([PROBE])

    def embed(self, texts: Sequence[str]) -> Vectors:
        """Texts of like length run together, so that little time goes into padding."""
        tokens = [self._tokenizer.encode(text).ids for text in texts]
        order = sorted(range(len(tokens)), key=lambda place: len(tokens[place]))
        batches = (order[start : start + _TEXTS_AT_ONCE] for start in range(0, len(order), _TEXTS_AT_ONCE))
        vectors = np.concatenate([self._run([tokens[place] for place in batch]) for batch in batches])
        return vectors[np.argsort(order)]

    def _run(self, tokens: list[list[int]]) -> Vectors:
        lengths = np.array([len(one) for one in tokens])
        mask = np.arange(lengths.max()) < lengths[:, None]
        ids = np.zeros(mask.shape, np.int64)
        ids[mask] = np.concatenate(tokens)
        given = {"input_ids": ids, "attention_mask": mask.astype(np.int64), "token_type_ids": np.zeros_like(ids)}
        states = self._session.run(None, {wanted.name: given[wanted.name] for wanted in self._session.get_inputs()})[0]
        return np.asarray((states * mask[:, :, None]).sum(axis=1), np.float32)


def load(name: str) -> LocalModel:
    """`name` is a folder, or `owner/repository` on the hub."""
    with _loading:
        folder = Path(name).expanduser()
        if not folder.is_dir():
            folder = _fetched(name)
        weights = next((folder / file for file in _OWN_WEIGHTS if (folder / file).is_file()), None)
        if weights is None:
            raise ModelError(f"The embedding model's folder has none of {', '.join(_OWN_WEIGHTS)}.")
        return _loaded(folder / TOKENIZER, weights, weights.stat().st_mtime_ns)


@lru_cache(maxsize=1)
def _loaded(tokenizer: Path, weights: Path, modified: int) -> LocalModel:
    try:
        return LocalModel(tokenizer, weights)
    except Exception as error:  # Both libraries raise the bare class.
        raise ModelError(f"The embedding model in {tokenizer.parent} cannot be run: {error}") from error


def _fetched(name: str) -> Path:
    if not _REPOSITORY.fullmatch(name):
        raise ModelError(f"FACTLEDGER_LOCAL_EMBEDDING_MODEL is {name!r}: not a folder, owner/repository or off.")
    folder: Path = settings.FACTLEDGER_CACHE / "models" / name
    # The library renames last, so a file under its final name is whole.
    if missing := [file for file in (TOKENIZER, WEIGHTS) if not (folder / file).is_file()]:
        _fetch(name, missing, folder)
    return folder


def _fetch(name: str, files: list[str], folder: Path) -> None:
    from httpx2 import HTTPError

    next_try, message = _failed_fetches.get(folder, (0, ""))
    if monotonic() < next_try:
        raise ModelError(message)
    try:
        for file in files:
            download(name, file, folder, lambda share: None)
    except (OSError, HTTPError, ValueError) as error:
        message = (
            f"Could not fetch the embedding model {name}: {cause_of(error)}. "
            "Retry, or set FACTLEDGER_LOCAL_EMBEDDING_MODEL to a folder that holds one, or to off."
        )
        _failed_fetches[folder] = (monotonic() + _SECONDS_BETWEEN_FETCHES, message)
        raise ModelError(message) from error
