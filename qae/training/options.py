"""What `qae train` can be told."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from qae.models.options import Ablation, Arch


class Only(StrEnum):
    TRIGGERS = "triggers"
    ARGUMENTS = "arguments"


@dataclass(frozen=True, kw_only=True)
class TrainOptions:
    """None stands for a default that depends on the data, the encoder or the device."""

    out: Path
    types: Path | None = None
    corpus: Path | None = None
    data: tuple[Path, ...] = ()
    arch: Arch = Arch.FAST
    encoder: str | None = None
    from_base: bool = False
    seen_types: int | None = None
    generic_roles: bool = False
    without: tuple[Ablation, ...] = ()
    qa_binary: bool = False
    only: Only | None = None
    epochs: int | None = None
    learning_rate: float | None = None
    positive_weight: float | None = None
    seed: int = 0
    device: str = "auto"
    resume: bool = False
