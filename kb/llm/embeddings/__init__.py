"""The one way to turn texts into vectors. Importing this loads no model and no numpy."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from kb.models import Base
from kb.variables import variable

if TYPE_CHECKING:
    from kb.llm.embeddings.arrays import Vectors

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
# Stored models are recognised by their vector for this text, so it must never change.
PROBE = "The harbour master counted seven grey herons before breakfast."


class Embedded(NamedTuple):
    """Vectors of length 1: one for each text, and the same model's for PROBE."""

    vectors: "Vectors"
    probe: "Vectors"


def is_local() -> bool:
    """Naming an embedding model is the only consent to send it text. Naming a chat model is none."""
    return not variable("FACTLEDGER_EMBEDDING_MODEL")


def model_name() -> str:
    """Empty when embeddings are switched off."""
    name = variable("FACTLEDGER_EMBEDDING_MODEL") or variable("FACTLEDGER_LOCAL_EMBEDDING_MODEL") or DEFAULT_MODEL
    return "" if name.lower() == "off" else name


def embed(base: Base, texts: Sequence[str], *, in_a_hurry: bool = False) -> Embedded:
    """Raises ModelError, or OverBudget for an endpoint. `in_a_hurry` is for when a person is waiting."""
    from kb.llm.embeddings import arrays, local, remote

    if is_local():
        model = local.load(model_name())
        return Embedded(arrays.of_length_one(model.embed(texts)), arrays.of_length_one(model.probe)[0])
    vectors = arrays.of_length_one(remote.embed(base, [PROBE, *texts], in_a_hurry))
    return Embedded(vectors[1:], vectors[0])
