"""An endpoint's embeddings, through the OpenAI protocol."""

from collections.abc import Sequence
from time import monotonic
from typing import Any

import numpy as np

from kb.llm import config, usage
from kb.llm.embeddings.arrays import Vectors
from kb.llm.errors import BadReply, ModelError, TooLong
from kb.models import Base, ModelCall

_HURRIED_SECONDS = 5
# Some servers refuse more than 32 texts in one request.
_TEXTS_A_REQUEST = 32
_FITS_ANY_MODEL = 100


def embed(base: Base, texts: Sequence[str], in_a_hurry: bool) -> Vectors:
    usage.require_budget(base)
    endpoint = config.embedding_endpoint()
    timeout = _HURRIED_SECONDS if in_a_hurry else config.timeout()
    parts = [
        _cut_to_fit(base, endpoint, texts[start : start + _TEXTS_A_REQUEST], timeout)
        for start in range(0, len(texts), _TEXTS_A_REQUEST)
    ]
    if len({part.shape[1] for part in parts}) > 1:
        raise BadReply(f"{endpoint} gave vectors of several sizes for {endpoint.model}.")
    return np.concatenate(parts)


def _cut_to_fit(base: Base, endpoint: config.Endpoint, texts: Sequence[str], timeout: float) -> Vectors:
    """Ollama cuts a text that is too long. llama.cpp and vLLM refuse it, and with it all the others."""
    while True:
        try:
            return _request(base, endpoint, texts, timeout)
        except TooLong:
            if (longest := max(map(len, texts))) <= _FITS_ANY_MODEL:
                raise
            texts = [text[: max(longest // 2, _FITS_ANY_MODEL)] for text in texts]


def _request(base: Base, endpoint: config.Endpoint, texts: Sequence[str], timeout: float) -> Vectors:
    from kb.llm import transport

    body = {"model": endpoint.model, "input": list(texts), "encoding_format": "float"}
    started, answer = monotonic(), None
    try:
        answer = transport.send(endpoint, body, timeout, path="/embeddings")
    except transport.Rejected as error:
        raise ModelError(f"{endpoint} refused to embed: {error.cause} Check {endpoint.set_by.model}.") from None
    except BadReply:
        raise BadReply(f"{endpoint} did not answer with embeddings. Check {endpoint.set_by.url}.") from None
    finally:
        ModelCall.objects.create(
            base=base,
            purpose="embedding",
            model=endpoint.model,
            seconds=monotonic() - started,
            answered=answer is not None,
            **usage.embedding_tokens_of(body, answer),
        )
    vectors = _vectors_in(answer)
    if vectors is None or len(vectors) != len(texts):
        raise BadReply(f"{endpoint} did not answer with one vector for each text. Is {endpoint.model} for embeddings?")
    return vectors


def _vectors_in(answer: dict[str, Any]) -> Vectors | None:
    try:
        items = sorted(answer["data"], key=lambda item: item.get("index", 0))
        vectors = np.array([item["embedding"] for item in items], np.float32)
    except (LookupError, TypeError, ValueError, AttributeError):
        return None
    return vectors if vectors.ndim == 2 and np.isfinite(vectors).all() and vectors.any(axis=1).all() else None
