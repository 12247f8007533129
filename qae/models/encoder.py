"""The pretrained encoder, seen as words in and vectors out. The one model file that touches transformers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
import transformers
from torch import Tensor, nn
from transformers import AutoConfig, AutoModel, AutoTokenizer

from qae.errors import QaeError
from qae.models.batching import padded
from qae.models.device import CPU, Device
from qae.models.hub import fetch
from qae.records import Words

# Attention is quadratic, and a trigger's evidence is near it: longer input is read in windows.
_MAX_PIECES = 256
# A word is its first piece, so the tail of a URL or a hash adds only cost.
_MAX_WORD_PIECES = 12
_MAX_CACHED_WORDS = 100_000
_ATTENTION_LAYERS = 3
_NO_ATTENTION_DROPOUT = ("attention_probs_dropout_prob", "attention_dropout")


@dataclass(frozen=True)
class Segment:
    """Where one segment's words lie in each row. Tensors are [batch, words]; `separator` is [batch]."""

    first: Tensor
    last: Tensor
    mask: Tensor
    separator: Tensor


@dataclass(frozen=True)
class Packed:
    """Rows of `[CLS] segment [SEP] segment [SEP] ...`, as [batch, pieces]."""

    ids: Tensor
    mask: Tensor
    segments: list[Segment]


@dataclass(frozen=True)
class Encoded:
    states: Tensor
    """[batch, pieces, size]"""
    attention: Tensor | None = None
    """[batch, pieces, pieces], averaged over the heads of the last three layers."""
    layers: tuple[Tensor, ...] = ()


def gather(states: Tensor, positions: Tensor) -> Tensor:
    """[batch, length, size] at [batch, n] positions, in float32."""
    return states[torch.arange(len(states), device=states.device)[:, None], positions].float()


def averaging(first: Tensor, last: Tensor, length: int) -> Tensor:
    """[batch, n, length] weights that average the positions from `first` to `last`, both included."""
    at = torch.arange(length, device=first.device)
    inside = ((at >= first[..., None]) & (at <= last[..., None])).float()
    return inside / inside.sum(-1, keepdim=True).clamp(min=1)


class Encoder(nn.Module):
    def __init__(self, model: Any, tokenizer: Any) -> None:
        super().__init__()
        self.model, self.tokenizer = model, tokenizer
        self.device = CPU
        self.size: int = model.config.hidden_size
        self.max_pieces: int = min(_MAX_PIECES, model.config.max_position_embeddings - 4)
        self.needs_attention = False
        self._pieces: dict[str, list[int]] = {}
        # Words absent from the training data must stay comparable with those in it.
        for module in model.modules():
            if isinstance(module, nn.Embedding):
                module.requires_grad_(False)
            for name, child in module.named_children():
                if isinstance(child, nn.Dropout):
                    setattr(module, name, _Dropout(child.p))

    @classmethod
    def load(cls, name: str | Path, *, weights: bool = True) -> Self:
        """An encoder by Hugging Face name or folder. Never runs code or unpickles objects from it."""
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        folder = fetch(str(name))
        try:
            config = AutoConfig.from_pretrained(folder, trust_remote_code=False)
            config.update({key: 0.0 for key in _NO_ATTENTION_DROPOUT if hasattr(config, key)})
            options: dict[str, Any] = {"dtype": torch.float32, "trust_remote_code": False}
            tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
            if weights:
                model = AutoModel.from_pretrained(folder, config=config, **options)
            else:
                model = AutoModel.from_config(config, **options)
        except (OSError, ValueError) as error:
            raise QaeError(f"Cannot load the encoder {name}: {str(error).splitlines()[0]}") from error
        if len(tokenizer) < 50 or tokenizer.cls_token_id is None or tokenizer.sep_token_id is None:
            raise QaeError(f"{name} has no tokenizer files, or is not a BERT-style encoder.")
        if hasattr(model, "pooler"):
            model.pooler = None
        return cls(model, tokenizer).eval()

    def save_without_weights(self, folder: Path) -> None:
        self.model.config.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)

    def place(self, device: Device) -> None:
        self.device = device
        self.model.to(device.where)
        # Parameters only: rotary frequencies are buffers, and need their precision.
        for parameter in self.model.parameters():
            parameter.data = parameter.data.to(device.dtype)

    def train(self, mode: bool = True) -> Self:
        # Fused attention returns no weights, and on a CPU its backward pass is the slower one.
        eager = self.needs_attention or (mode and self.device.is_cpu)
        self.model.set_attn_implementation("eager" if eager else "sdpa")
        return super().train(mode)

    def pieces(self, sentences: Iterable[Sequence[str]]) -> list[list[list[int]]]:
        """Each word's piece ids. Words repeat, so each is tokenized once."""
        sentences = list(sentences)
        known = self._pieces if len(self._pieces) < _MAX_CACHED_WORDS else {}
        if new := list({word for words in sentences for word in words if word not in known}):
            spaced = [" " + word[:200].encode(errors="replace").decode() for word in new]
            found = self.tokenizer(spaced, add_special_tokens=False, split_special_tokens=True)["input_ids"]
            unknown = [self.tokenizer.unk_token_id or 0]
            known.update((word, ids[:_MAX_WORD_PIECES] or unknown) for word, ids in zip(new, found, strict=True))
        self._pieces = known
        return [[known[word] for word in words] for words in sentences]

    def lengths(self, sentences: Iterable[Sequence[str]]) -> list[list[int]]:
        return [[len(word) for word in words] for words in self.pieces(sentences)]

    def pack(self, *segments: Sequence[Sequence[str]]) -> Packed:
        """Each argument is one segment: a list of words for every row."""
        rows = [[self.tokenizer.cls_token_id] for _ in segments[0]]
        separator, placed = self.tokenizer.sep_token_id, []
        for segment in segments:
            first = np.zeros((len(rows), max(1, *map(len, segment))), dtype=np.int64)
            last = first.copy()
            for n, (row, words) in enumerate(zip(rows, self.pieces(segment), strict=True)):
                ends = np.cumsum([len(row), *map(len, words)])
                first[n, : len(words)], last[n, : len(words)] = ends[:-1], ends[1:] - 1
                row += [piece for word in words for piece in word]
                row.append(separator)
            at = self.tensor(first)
            placed.append(Segment(at, self.tensor(last), at > 0, self.tensor([len(row) - 1 for row in rows])))
        sizes = np.array([len(row) for row in rows])
        mask = np.arange(padded(int(sizes.max()))) < sizes[:, None]
        ids = np.full(mask.shape, self.tokenizer.pad_token_id or 0, dtype=np.int64)
        ids[mask] = [piece for row in rows for piece in row]
        return Packed(self.tensor(ids), self.tensor(mask), placed)

    def tensor(self, values: Any) -> Tensor:
        return torch.as_tensor(values, device=self.device.where)

    def forward(self, packed: Packed, added: Tensor | None = None, *, layers: bool = False) -> Encoded:
        """`added`, [batch, pieces, size], goes onto the input embeddings: a way to mark pieces."""
        embedded = self.model.get_input_embeddings()(packed.ids)
        output = self.model(
            inputs_embeds=embedded if added is None else embedded + added.to(embedded.dtype),
            attention_mask=packed.mask,
            output_attentions=self.needs_attention,
            output_hidden_states=layers,
        )
        attention = None
        if self.needs_attention:
            attention = torch.stack([a.float().mean(1) for a in output.attentions[-_ATTENTION_LAYERS:]]).mean(0)
        return Encoded(output.last_hidden_state, attention, output.hidden_states if layers else ())

    @torch.no_grad()
    def pooled(self, texts: Sequence[Words]) -> Tensor:
        """[texts, size]: the mean over each text's pieces, as sentence encoders are trained to give.

        Queries get no gradient: a second backward pass would slow each step by a third, so heads adapt them.
        """
        packed = self.pack([self.clipped(words) for words in texts])
        weights = packed.mask.float()[..., None]
        dropouts = [module for module in self.modules() if isinstance(module, nn.Dropout)]
        for dropout in dropouts:
            dropout.training = False
        states: Tensor = self(packed).states
        for dropout in dropouts:
            dropout.training = self.training
        return (states * weights).sum(1) / weights.sum(1)

    def clipped(self, query: Words, pieces: int = 64) -> Words:
        """The start of a query. Queries may be cut, since their weightiest words come first."""
        ends = np.cumsum(self.lengths([query])[0])
        return query[: max(1, int((ends <= min(pieces, self.max_pieces // 2)).sum()))]

    def static_vectors(self, packed: Packed) -> Tensor:
        """[batch, words, size]: the input embeddings of the first segment's words, with no context."""
        words = packed.segments[0]
        embedded: Tensor = self.model.get_input_embeddings()(packed.ids).float()
        return averaging(words.first, words.last, embedded.shape[1]) @ embedded * words.mask[..., None]


class _Dropout(nn.Dropout):
    """Drawing a fresh mask takes a CPU a third of a training step, so there it is a slice of a long one."""

    _mask: Tensor | None = None
    _MASK_SIZE = 1 << 21

    def forward(self, input: Tensor) -> Tensor:
        if not (self.training and self.p and input.is_cpu and input.numel() < self._MASK_SIZE // 2):
            return super().forward(input)
        if self._mask is None or self._mask.dtype != input.dtype:
            drawn = torch.rand(self._MASK_SIZE, generator=torch.Generator().manual_seed(0))
            self._mask = ((drawn >= self.p) / (1 - self.p)).to(input.dtype)
        start = int(torch.randint(self._MASK_SIZE - input.numel(), ()))
        return input * self._mask[start : start + input.numel()].view(input.shape)
