"""Choosing the device and the precision that it is fastest at."""

import os
import shutil
import subprocess
from dataclasses import dataclass

import torch

from qae.errors import QaeError


@dataclass(frozen=True)
class Device:
    """`dtype` is the encoder's. Heads, and the optimiser's copy of the weights, stay in float32."""

    where: torch.device
    dtype: torch.dtype = torch.float32
    warning: str = ""

    @property
    def is_cpu(self) -> bool:
        return self.where.type == "cpu"

    @property
    def batch_tokens(self) -> int:
        """Word pieces in a batch for inference. A CPU is fastest while a batch fits its cache."""
        return 1536 if self.is_cpu else 32_768

    def __str__(self) -> str:
        return f"{self.where} ({str(self.dtype).removeprefix('torch.')})"


CPU = Device(torch.device("cpu"))


def pick_device(name: str = "auto") -> Device:
    """CUDA, else MPS, else the CPU; or the device named, which must work."""
    if name == "auto":
        if torch.cuda.is_available():
            return pick_device("cuda")
        if torch.backends.mps.is_available():
            return pick_device("mps")
        cause = unusable_gpu()
        return Device(CPU.where, _cpu_dtype(), cause and f"Using the CPU, although there is a GPU: {cause}")
    try:
        where = torch.device(name.lower())
    except RuntimeError as error:
        raise QaeError(f"There is no device called {name!r}. Use auto, cpu, cuda, cuda:N or mps.") from error
    if where.type == "cpu":
        return Device(where, _cpu_dtype())
    if where.type == "mps" and torch.backends.mps.is_available():
        return Device(where)
    if where.type == "cuda" and torch.cuda.is_available():
        # Under torchrun and accelerate, each process takes the card of its local rank.
        index = int(os.environ.get("LOCAL_RANK", 0)) if where.index is None else where.index
        if index >= torch.cuda.device_count():
            raise QaeError(f"There is no cuda:{index}: torch sees {torch.cuda.device_count()} GPU(s).")
        torch.cuda.set_device(index)
        native = torch.cuda.is_bf16_supported(including_emulation=False)
        return Device(torch.device("cuda", index), torch.bfloat16 if native else torch.float16)
    raise QaeError(f"Cannot use {name}: {unusable_gpu() or 'torch sees no such device.'} Try --device cpu.")


def unusable_gpu() -> str:
    """Why torch cannot use a GPU that the machine has; empty if it can, or if none is meant to be used."""
    hidden = os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1")
    if hidden or torch.cuda.is_available() or not shutil.which("nvidia-smi"):
        return ""
    query = ["nvidia-smi", "--query-gpu=name,driver_version", "--format=csv,noheader"]
    try:
        answer = subprocess.run(query, capture_output=True, text=True, timeout=20, check=False)
    except subprocess.TimeoutExpired:
        return "nvidia-smi hangs. The driver needs attention."
    said = (answer.stdout or answer.stderr).strip().split("\n")[0]
    if answer.returncode:
        return f"the driver does not answer ({said})."
    if torch.version.cuda is None:
        return f"this torch is a CPU build, so it cannot use {said}. Install a CUDA build from pytorch.org."
    try:
        torch.cuda.init()
    except RuntimeError as error:
        return f"torch (CUDA {torch.version.cuda}) cannot start on {said}: {error}"
    return ""


def _cpu_dtype() -> torch.dtype:
    # Emulated bfloat16 is slower than float32.
    native = torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported()
    return torch.bfloat16 if native else torch.float32
