"""How events are to be found. Importing this does not load torch."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path


class Method(StrEnum):
    KEYWORDS = "keywords"
    BASE = "base"
    LIVE = "live"
    TRAINED = "trained"


@dataclass(frozen=True, kw_only=True)
class ExtractorOptions:
    types: Path | None = None
    model: Path | None = None
    method: Method | None = None
    only_types: tuple[str, ...] = ()
    min_score: float | None = None
    arguments: bool = True
    screen: bool = False
    device: str = "auto"
