"""What the trigger, argument and entity models have in common."""

from typing import Self

from torch import nn

from qae.models.device import Device
from qae.models.encoder import Encoder
from qae.models.options import Design


class Part(nn.Module):
    """An encoder with a head. Calling it on a batch gives the summed loss."""

    def __init__(self, encoder: Encoder, design: Design) -> None:
        super().__init__()
        self.encoder, self.design = encoder, design

    def place(self, device: Device) -> Self:
        self.to(device.where)
        self.encoder.place(device)
        return self.eval()
