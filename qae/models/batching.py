"""Batches by token count, and windows over sentences too long for an encoder."""

from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple, TypeVar

import torch

from qae.records import Span

Item = TypeVar("Item")
Result = TypeVar("Result")


class Window(NamedTuple):
    """The words that the encoder sees, and those among them that it answers for."""

    seen: Span
    core: Span


def windows(pieces: Sequence[int], budget: int) -> Iterator[Window]:
    """Windows whose cores cover every word once, each with context on both sides."""
    before = [0, *accumulate(pieces)]
    if before[-1] <= budget:
        yield Window(Span(0, len(pieces)), Span(0, len(pieces)))
        return
    start = 0
    while start < len(pieces):
        end = start + 1
        while end < len(pieces) and before[end + 1] - before[start] <= budget // 2:
            end += 1
        yield Window(around(pieces, Span(start, end), budget), Span(start, end))
        start = end


def around(pieces: Sequence[int], centre: Span, budget: int) -> Span:
    """The most words around `centre` that fit in `budget` pieces."""
    if sum(pieces) <= budget:
        return Span(0, len(pieces))
    start, end, used = centre.start, centre.start + 1, pieces[centre.start]
    while True:
        left = start > 0 and used + pieces[start - 1] <= budget
        right = end < len(pieces) and used + pieces[end] <= budget
        if right and (not left or end - centre.end <= centre.start - start):
            used, end = used + pieces[end], end + 1
        elif left:
            used, start = used + pieces[start - 1], start - 1
        else:
            return Span(start, end)


def padded(length: int) -> int:
    """A CPU compiles its kernels anew for each shape of batch, so lengths come in steps."""
    step = 2 if length < 48 else 4
    return length + -length % step


def by_length(lengths: Sequence[float], budget: int) -> list[list[int]]:
    """Indices in batches of like length, each within `budget` once padded."""
    batches: list[list[int]] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if not batches or (len(batches[-1]) + 1) * padded(int(lengths[index])) > budget:
            batches.append([])
        batches[-1].append(index)
    return batches


def in_batches(
    run: Callable[[list[Item]], Sequence[Result]], items: Sequence[Item], lengths: Sequence[int], budget: int
) -> list[Result]:
    """`run` over all items, with the results in the items' order."""
    results: dict[int, Result] = {}
    with torch.inference_mode():
        for batch in by_length(lengths, budget):
            results.update(zip(batch, _halving(run, [items[i] for i in batch]), strict=True))
    return [results[index] for index in range(len(items))]


def _halving(run: Callable[[list[Item]], Sequence[Result]], batch: list[Item]) -> Sequence[Result]:
    """On a shared card, free memory comes and goes: a batch that does not fit is run in halves."""
    try:
        return run(batch)
    except torch.OutOfMemoryError:
        if len(batch) == 1:
            raise
    # Outside the handler, whose traceback would keep the failed batch's tensors alive.
    torch.cuda.empty_cache()
    half = len(batch) // 2
    return [*_halving(run, batch[:half]), *_halving(run, batch[half:])]
