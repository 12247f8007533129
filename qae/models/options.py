"""What a model is, apart from its weights. Importing this does not load torch."""

from dataclasses import dataclass
from enum import StrEnum


class Arch(StrEnum):
    FAST = "fast"
    PAPER = "paper"
    CNN = "cnn"
    QA = "qa"


class Ablation(StrEnum):
    """The rows of Table 4 in Query and Extract. Each names what is taken out."""

    IN_CONTEXT_ATTENTION = "in-context-attention"
    EVENT_TYPE_ATTENTION = "event-type-attention"
    ENTITY_DETECTION = "entity-detection"
    MULTIWAY_ATTENTION = "multiway-attention"
    ENTITY_SELF_ATTENTION = "entity-self-attention"
    ROLE_SELF_ATTENTION = "role-self-attention"


@dataclass(frozen=True, kw_only=True)
class Design:
    """The type, role and entity lists are the output classes of the models that have fixed ones."""

    arch: Arch = Arch.FAST
    without: tuple[Ablation, ...] = ()
    qa_binary: bool = False
    types: tuple[str, ...] = ()
    roles: tuple[str, ...] = ()
    entity_types: tuple[str, ...] = ()
