"""What `qae eval` can be told."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from qae.extraction.options import Method


class Setting(StrEnum):
    SUPERVISED = "supervised"
    ZERO_SHOT = "zero-shot"
    CROSS_ONTOLOGY = "cross-ontology"


class Split(StrEnum):
    DEV = "dev"
    TEST = "test"


class Roles(StrEnum):
    OWN = "own"
    GENERIC = "generic"
    MAPPED = "mapped"
    """Predict the data's own roles, then map both sides: the control in Chan et al., section 4.2.2."""


@dataclass(frozen=True, kw_only=True)
class EvalOptions:
    setting: Setting = Setting.SUPERVISED
    data: Path | None = None
    split: Split = Split.TEST
    model: Path | None = None
    types: Path | None = None
    method: Method | None = None
    keywords: Path | None = None
    type_map: Path | None = None
    gold_triggers: bool = False
    gold_entities: bool = False
    roles: Roles | None = None
    sample: int | None = None
    errors: int = 0
    predictions: Path | None = None
    device: str = "auto"
