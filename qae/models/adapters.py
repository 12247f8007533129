"""Storing a fine-tuned part in a few megabytes, as low-rank changes to its public encoder.

Tuning all weights and then cutting each change to its largest singular directions gives the files that
LoRA would, and on a CPU it learns faster.
"""

from pathlib import Path
from typing import TypeVar

import torch
from safetensors.torch import load_file, save_file

from qae.models.encoder import Encoder
from qae.models.manifest import Manifest
from qae.models.part import Part

RANK = 72
_P = TypeVar("_P", bound=Part)


def save_adapted(part: Part, encoder: str, path: Path) -> None:
    original = dict(Encoder.load(encoder).named_parameters(prefix="encoder"))
    tensors = {}
    for name, parameter in part.named_parameters():
        if not parameter.requires_grad:
            continue
        value = parameter.detach().float().cpu()
        if name in original and value.dim() == 2:
            left, sizes, right = torch.linalg.svd(value - original[name].detach(), full_matrices=False)
            root = sizes[:RANK].sqrt()
            tensors[f"{name}.left"], tensors[f"{name}.right"] = (left[:, :RANK] * root, root[:, None] * right[:RANK])
        else:
            tensors[name] = value
    save_file({name: tensor.half().contiguous() for name, tensor in tensors.items()}, path)


@torch.no_grad()
def load_adapted(kind: type[_P], manifest: Manifest, path: Path) -> _P:
    part = kind(Encoder.load(manifest.encoder), manifest.design)
    tensors = load_file(path)
    for name, parameter in part.named_parameters():
        if f"{name}.left" in tensors:
            parameter.addmm_(tensors[f"{name}.left"].float(), tensors[f"{name}.right"].float())
        elif parameter.requires_grad:
            parameter.copy_(tensors[name])
    return part.eval()
