"""The review queue: the snippets whose answers would tell the live model most about the rest of the pool."""

from collections import Counter
from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from qae.curation.learner import Points, joined
from qae.curation.live import Fitted
from qae.curation.pool import Block
from qae.curation.state import Snippet
from qae.curation.views import Candidate
from qae.text.keywords import KeywordMatcher

_DOUBTFUL = 400
_LENGTH = 12
_PER_LEMMA = 2


@torch.inference_mode()
def review_queue(
    fitted: Fitted,
    blocks: Sequence[Block],
    barred: frozenset[str],
    second_opinion: Callable[[Block], Tensor] | None = None,
) -> list[Candidate]:
    """Best first. `barred` sentences are never asked. Where a `second_opinion` differs, a word is more doubtful."""
    scores = torch.cat([fitted.probabilities(block.table) for block in blocks])
    mixed = (scores + torch.cat([*map(second_opinion, blocks)])) / 2 if second_opinion else scores
    doubt = mixed * (1 - mixed)
    places = _most_doubtful(fitted, blocks, doubt, barred)
    if not places:
        return []
    rows, points, snippets = zip(*places, strict=True)
    together, doubt = joined(points), doubt[list(rows)].clamp(min=1e-6)
    covariance = fitted.posterior.covariance(together)
    matcher = KeywordMatcher([fitted.curated.definition])
    queue: list[Candidate] = []
    asked: Counter[int] = Counter()
    is_open = torch.ones_like(doubt, dtype=torch.bool)
    while len(queue) < _LENGTH and is_open.any():
        # An answer's worth is the variance that it takes from all doubtful words. The next is chosen as if it were in.
        spread = covariance.diag() + 1 / doubt
        best = int(((doubt @ covariance**2) / spread).masked_fill(~is_open, -1).argmax())
        covariance = covariance - covariance[best, :, None] * covariance[best] / spread[best]
        snippet, lemma = snippets[best], int(together.lemmas[best])
        snippet = snippet.at(fitted.extent(snippet.words, snippet.span.start))
        asked[lemma] += 1
        is_open &= (together.lemmas != lemma) | (asked[lemma] < _PER_LEMMA)
        is_open &= is_open.new_tensor([other.text != snippet.text for other in snippets])
        keyword = next((hit.keyword for hit in matcher.hits(snippet.words) if hit.span.overlaps(snippet.span)), "")
        if not fitted.curated.judgement(snippet):
            queue.append(Candidate(snippet, float(scores[rows[best]]), keyword))
    return queue


def _most_doubtful(
    fitted: Fitted, blocks: Sequence[Block], doubt: Tensor, barred: frozenset[str]
) -> list[tuple[int, Points, Snippet]]:
    """Unjudged words, each with its row among all blocks' rows."""
    starts = [0, *torch.tensor([len(block.table) for block in blocks]).cumsum(0).tolist()]
    ranked = doubt.topk(min(len(doubt), 2 * _DOUBTFUL + len(fitted.curated.judgements))).indices.cpu()
    numbers = torch.bucketize(ranked, torch.tensor(starts), right=True) - 1
    found: dict[Snippet, tuple[int, Points, Snippet]] = {}
    for row, number in zip(ranked.tolist(), numbers.tolist(), strict=True):
        block, own = blocks[number], row - starts[number]
        snippet = block.snippet(own)
        if snippet.text not in barred and not fitted.curated.judgement(snippet):
            found[snippet] = row, fitted.prior.points(block.table).take(slice(own, own + 1)), snippet
        if len(found) == _DOUBTFUL:
            break
    return list(found.values())
