import numpy as np
from numpy.typing import NDArray

# pgvector indexes no more. Longer vectors are cut, which keeps most of what they tell apart.
MOST_DIMENSIONS = 4000

Vectors = NDArray[np.float32]


def of_length_one(vectors: Vectors) -> Vectors:
    kept = vectors[:, :MOST_DIMENSIONS]
    lengths = np.linalg.norm(kept, axis=1, keepdims=True)
    return (kept / np.where(lengths > 0, lengths, 1)).astype(np.float32)
