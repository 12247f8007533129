"""Vectors for words and phrases out of context, from sentence-transformers."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qae.models.hub import SMALL_ENCODER, fetch


@cache
def _model() -> Any:
    import transformers
    from sentence_transformers import SentenceTransformer

    from qae.models.device import pick_device

    transformers.logging.disable_progress_bar()
    device = pick_device()
    return SentenceTransformer(str(fetch(SMALL_ENCODER)), device=str(device.where)).to(device.dtype)


def embed(phrases: Sequence[str]) -> NDArray[np.float32]:
    """[phrases, size], each of unit length."""
    vectors = _model().encode(list(phrases), batch_size=256, normalize_embeddings=True, show_progress_bar=False)
    return np.asarray(vectors, dtype=np.float32)
