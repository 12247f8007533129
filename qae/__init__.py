"""Event extraction for types that you define. `load` gives an extractor, and its `extract` gives events.

Importing this is quick: torch loads with the first model.
"""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from qae.errors import QaeError
from qae.records import EventType

if TYPE_CHECKING:
    from qae.extraction.extractor import Extractor

__all__ = ["EventType", "QaeError", "load"]


def load(
    source: str | os.PathLike[str] | Sequence[str | EventType],
    *,
    method: str | None = None,
    min_score: float | None = None,
    arguments: bool = True,
    device: str = "auto",
) -> "Extractor":
    """An extractor from a model folder, a curation file, or a list of types for the base model to find.

    `method` and `min_score` are as for `qae extract`. A mistake in any argument raises `QaeError`.
    """
    from qae.extraction.choosing import load_extractor
    from qae.extraction.options import ExtractorOptions, Method
    from qae_store.errors import StoreError

    path, types = None, []
    if isinstance(source, str | os.PathLike):
        path = Path(source)
    else:
        types = [EventType(item) if isinstance(item, str) else item for item in source]
    allowed = [*Method] if path and not path.is_dir() else [Method.TRAINED] if path else [Method.BASE, Method.KEYWORDS]
    if method is not None and method not in allowed:
        raise QaeError(f"This source has no method {method!r}. Use {' or '.join(allowed)}.")
    if not path and not types:
        raise QaeError("The list of types is empty.")
    options = ExtractorOptions(
        types=path if path and not path.is_dir() else None,
        model=path if path and path.is_dir() else None,
        method=Method(method) if method else None,
        min_score=min_score,
        arguments=arguments,
        device=device,
    )
    try:
        return load_extractor(options, types=types)
    except StoreError as error:
        raise QaeError(str(error)) from error
