"""What all screens share: the workbench, the corpus, and the assistant's latest word on each type."""

from dataclasses import dataclass, field

from qae.curation.search import Search
from qae.curation.state import Curation, Snippet
from qae.curation.views import TypeView
from qae.curation.workbench import Workbench
from qae.text.indexing import Indexed
from qae_tui.background import Background
from qae_tui.training import TrainingRun


@dataclass
class Session:
    bench: Workbench
    indexed: Indexed
    search: Search
    background: Background
    training: TrainingRun
    views: dict[int, TypeView] = field(default_factory=dict)
    shown: dict[int, list[Snippet]] = field(default_factory=dict)
    """For each type, the snippets whose scores the screen wants."""
    skipped: dict[int, frozenset[str]] = field(default_factory=dict)
    """For each type, the sentences that were skipped in the review queue."""
    active: int | None = None
    model_status: str = "loading"
    training_status: str = ""
    status: str = ""

    @property
    def state(self) -> Curation:
        return self.bench.state

    def view(self, type_id: int) -> TypeView:
        return self.views.get(type_id) or TypeView()
