"""The checks behind `qae doctor`. Each failure's message gives its fix."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from qae.base.loading import base_folder, base_manifest, load_base
from qae.curation import wordnet
from qae.errors import QaeError
from qae.files import cache_folder
from qae.models.hub import SMALL_ENCODER, fetch
from qae.records import EventType
from qae_store.index import has_fts5

_NEEDED_BYTES = 1_000_000_000


@dataclass(frozen=True)
class Check:
    name: str
    ok: bool
    detail: str


def _gpu() -> str:
    import torch

    from qae.models.device import pick_device

    device = pick_device()
    if device.warning:
        raise QaeError(device.warning)
    if device.where.type != "cuda":
        return f"using {device}, torch {torch.__version__}" + ("; no GPU is visible" if device.is_cpu else "")
    free, total = torch.cuda.mem_get_info()
    memory = f"{free / 1e9:.0f} of {total / 1e9:.0f} GB free"
    return f"{torch.cuda.get_device_name()} as {device}, CUDA {torch.version.cuda}, {memory}"


def _models() -> str:
    from qae.models.device import pick_device

    fetch(SMALL_ENCODER)
    load_base(pick_device()).detect([("Police", "arrested", "him")], [EventType("Arrest")])
    return f"the base model in {base_folder()} runs, over {base_manifest().encoder}"


def _wordnet() -> str:
    return f"{len(wordnet.senses('attack'))} senses of “attack”, from {wordnet.reader().root}"


def _fts5() -> str:
    if not has_fts5():
        raise QaeError("This Python's SQLite lacks FTS5. Use a Python from python.org, uv, conda or your distribution.")
    return "SQLite has full-text search"


def _disk() -> str:
    free = {folder: shutil.disk_usage(folder).free for folder in (Path.cwd(), cache_folder())}
    described = "; ".join(f"{size / 1e9:.1f} GB free in {folder}" for folder, size in free.items())
    if min(free.values()) < _NEEDED_BYTES:
        raise QaeError(f"{described}. Models and indexes need about 1 GB: free some, or set XDG_CACHE_HOME.")
    return described


def run_checks() -> list[Check]:
    checks: dict[str, Callable[[], str]] = {
        "GPU": _gpu,
        "models": _models,
        "WordNet": _wordnet,
        "FTS5": _fts5,
        "disk": _disk,
    }
    results = []
    for name, check in checks.items():
        try:
            results.append(Check(name, True, check()))
        except (QaeError, OSError) as error:
            results.append(Check(name, False, str(error)))
    return results
