"""The training loop that every model shares: mixed precision, several processes, checkpoints."""

import math
import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from qae.errors import QaeError
from qae.files import replacing
from qae.models.device import Device
from qae.models.part import Part
from qae.processes import Processes
from qae.progress import Progress, Report, silent

CHECKPOINT_SECONDS = 120.0
_WARM_UP = 0.08


class Interrupted(QaeError):
    """Training stopped on a signal, after saving a checkpoint."""


@dataclass(frozen=True)
class Step:
    """The examples of one update, and how any share of them becomes the model's input."""

    examples: Sequence[Any]
    tokens: int
    wrap: Callable[[Sequence[Any]], Any] = list


@dataclass(frozen=True, kw_only=True)
class Stage:
    name: str
    model: Part
    steps: Sequence[Step]
    learning_rate: float
    head_learning_rate: float = 1e-3
    adadelta: bool = False


@dataclass
class Trainer:
    """Runs stages. With a `checkpoints` folder, a stage goes on from where an earlier run left it."""

    device: Device
    seed: int = 0
    checkpoints: Path | None = None
    report: Report = silent
    processes: Processes = field(default_factory=Processes)
    _signalled: bool = False

    def fit(self, stage: Stage) -> None:
        learner = _Learner(stage, self.device, self.processes)
        path = self.checkpoints and self.checkpoints / f"{stage.name}.pt"
        start = learner.restore(path) if path and path.exists() else 0
        saved, loss = time.monotonic(), 0.0
        stage.model.train()
        with self._catching_signals():
            for number in range(start, len(stage.steps)):
                # Seeded by step, so that a resumed run draws what an unbroken one would have.
                torch.manual_seed(hash((self.seed, number, self.processes.rank)) % 2**63)
                latest = learner.step(number)
                loss += (latest - loss) / min(number - start + 1, 50)
                self.report(Progress(f"Training {stage.name}", number + 1, len(stage.steps), f"loss {loss:.3f}"))
                stop = self.processes.any(self._signalled)
                due = time.monotonic() - saved > CHECKPOINT_SECONDS or number + 1 == len(stage.steps)
                if path and (stop or due) and self.processes.is_main:
                    learner.save(path, number + 1)
                    saved = time.monotonic()
                if stop:
                    raise Interrupted("Stopped, with a checkpoint. Run the same command with --resume to go on.")
        stage.model.zero_grad()
        stage.model.eval()

    @contextmanager
    def _catching_signals(self) -> Iterator[None]:
        def note(*_: object) -> None:
            self._signalled = True

        catching = self.checkpoints and threading.current_thread() is threading.main_thread()
        # Under nohup, SIGHUP is ignored on purpose and training should go on.
        numbers = [n for n in (signal.SIGHUP, signal.SIGTERM, signal.SIGINT) if signal.getsignal(n) != signal.SIG_IGN]
        previous = {number: signal.signal(number, note) for number in numbers if catching}
        try:
            yield
        finally:
            for number, handler in previous.items():
                signal.signal(number, handler)


class _Learner:
    """The encoder runs in half precision where that is faster; updates go to a float32 copy of it."""

    def __init__(self, stage: Stage, device: Device, processes: Processes) -> None:
        self.stage, self.processes = stage, processes
        named = [(name, p) for name, p in stage.model.to(device.where).named_parameters() if p.requires_grad]
        self.parameters = [parameter for _, parameter in named]
        self.masters = [parameter.detach().float().clone() for parameter in self.parameters]
        # All gradients are views of one tensor, which is clipped, and summed across processes, at once.
        self.gradient = torch.zeros(sum(map(torch.numel, self.masters)), device=device.where)
        for master, view in zip(self.masters, self.gradient.split([m.numel() for m in self.masters]), strict=True):
            master.grad = view.view_as(master)
        stage.model.place(device)
        groups = [
            {"params": some, "lr": rate, "peak": rate}
            for in_encoder, rate in ((True, stage.learning_rate), (False, stage.head_learning_rate))
            if (
                some := [
                    m
                    for (name, _), m in zip(named, self.masters, strict=True)
                    if name.startswith("encoder.") == in_encoder
                ]
            )
        ]
        self.optimizer: torch.optim.Optimizer
        if stage.adadelta:
            self.optimizer = torch.optim.Adadelta(self.masters, rho=0.95, eps=1e-6)
        else:
            self.optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.01, fused=True)
        # float16 gradients underflow unless the loss is scaled up.
        self.loss_scale = 256.0 if device.dtype == torch.float16 else 1.0
        self.slices = 1

    def step(self, number: int) -> float:
        step = self.stage.steps[number]
        loss = self._backward(step)
        for parameter, master in zip(self.parameters, self.masters, strict=True):
            assert master.grad is not None
            master.grad.zero_() if parameter.grad is None else master.grad.copy_(parameter.grad)
        self.processes.add_up(self.gradient)
        norm = float(self.gradient.dot(self.gradient)) ** 0.5 / self.loss_scale
        if not math.isfinite(norm):
            if self.loss_scale < 1 / 64:
                raise QaeError("Training diverged. Try a lower --learning-rate.")
            self.loss_scale /= 2
            return 0.0
        self.gradient.mul_(1 / self.loss_scale / (1 if self.stage.adadelta else max(norm, 1)))
        done = (number + 0.5) / len(self.stage.steps)
        for group in self.optimizer.param_groups:
            if "peak" in group:
                group["lr"] = group["peak"] * min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))
        self.optimizer.step()
        self._publish()
        return loss

    def _backward(self, step: Step) -> float:
        """Gradients for this process's share of the step, in more slices each time that memory runs out."""
        mine = step.examples[self.processes.rank :: self.processes.count]
        while True:
            self.stage.model.zero_grad()
            try:
                total = 0.0
                for part in filter(None, (mine[n :: self.slices] for n in range(self.slices))):
                    loss: Tensor = self.stage.model(step.wrap(part))
                    (loss * (self.loss_scale / len(step.examples))).backward()
                    total += float(loss.detach())
                return total / max(len(mine), 1)
            except torch.OutOfMemoryError:
                if self.slices >= len(mine):
                    raise
            self.slices *= 2
            torch.cuda.empty_cache()

    @torch.no_grad()
    def _publish(self) -> None:
        for parameter, master in zip(self.parameters, self.masters, strict=True):
            parameter.copy_(master)

    def save(self, path: Path, steps_done: int) -> None:
        state = {"steps": steps_done, "weights": self.masters}
        if steps_done < len(self.stage.steps):
            state |= {"optimizer": self.optimizer.state_dict(), "loss_scale": self.loss_scale}
        with replacing(path) as fresh, fresh.open("wb") as stream:
            try:
                torch.save(state, stream)
            except RuntimeError as error:  # torch's word for a full disk
                raise QaeError(f"Cannot write the checkpoint {path}. Is the disk full?") from error

    def restore(self, path: Path) -> int:
        state = torch.load(path, map_location="cpu", weights_only=True)
        for master, weight in zip(self.masters, state["weights"], strict=True):
            master.copy_(weight)
        if "optimizer" in state:
            self.optimizer.load_state_dict(state["optimizer"])
            self.loss_scale = state["loss_scale"]
        self._publish()
        return int(state["steps"])
