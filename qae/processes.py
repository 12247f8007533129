"""The processes of a job launched by `torchrun` or `accelerate launch`. A plain run is one process."""

import os
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    from torch import Tensor


@dataclass(frozen=True)
class Processes:
    rank: int = 0
    count: int = 1

    @classmethod
    def join(cls, device: str) -> Self:
        if int(os.environ.get("WORLD_SIZE", 1)) == 1:
            return cls()
        from accelerate import PartialState

        from qae.models.device import pick_device

        state = PartialState(cpu=pick_device(device).is_cpu)
        return cls(state.process_index, state.num_processes)

    @property
    def is_main(self) -> bool:
        return self.rank == 0

    def add_up(self, tensor: "Tensor") -> None:
        """Replace a tensor with its sum over all processes."""
        if self.count > 1:
            from accelerate.utils import reduce

            tensor.copy_(reduce(tensor, "sum"))

    def any(self, flag: bool) -> bool:
        if self.count == 1:
            return flag
        from accelerate.utils import gather_object

        return any(gather_object([flag]))

    def wait(self) -> None:
        """Until every process has come here."""
        self.any(False)
