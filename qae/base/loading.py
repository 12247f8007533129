"""The base model on disk: low-rank changes to a public encoder, and whole heads."""

import os
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from qae.models.manifest import Manifest, read_manifest

if TYPE_CHECKING:
    from qae.models.device import Device
    from qae.models.model import EventModel


def base_folder() -> Path:
    """The shipped model, unless QAE_BASE names a rebuilt one."""
    return Path(os.environ.get("QAE_BASE") or Path(__file__).with_name("weights"))


def base_manifest() -> Manifest:
    return _manifest(base_folder())


_manifest = cache(read_manifest)


def load_base(device: "Device | None", *, triggers: bool = True, arguments: bool = True) -> "EventModel":
    """With no device, the weights stay in float32, as training wants them."""
    from qae.models.adapters import load_adapted
    from qae.models.arguments.fast import FastArguments
    from qae.models.model import EventModel
    from qae.models.triggers.fast import FastTriggers

    manifest, folder = base_manifest(), base_folder()
    model = EventModel(
        manifest,
        load_adapted(FastTriggers, manifest, folder / "triggers.safetensors") if triggers else None,
        load_adapted(FastArguments, manifest, folder / "arguments.safetensors") if arguments else None,
    )
    return model.place(device) if device else model
