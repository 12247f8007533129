"""Where qae keeps its caches, and writing files so that no reader sees half of one."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder() -> Path:
    """Private to the user, since indexes hold the corpus's text."""
    folder = user_cache_path("qae")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def samples_folder() -> Path:
    """Beside the package: `qae_samples` in a wheel, `samples` in a checkout."""
    root = Path(__file__).parent.parent
    return root / "qae_samples" if (root / "qae_samples").is_dir() else root / "samples"


def ledger_path(events: Path) -> Path:
    """Where the list of the documents that a file of events covers is kept."""
    return events.resolve().with_name(f".{events.resolve().name}.documents")


def is_own_output(path: Path) -> bool:
    """Events, reports and models may lie in the corpus's folder, and are not part of it."""
    if path.is_dir():
        return path.suffix in (".model", ".partial", ".checkpoint")
    if path.is_file() and path.suffix.lower() in (".html", ".htm"):
        with path.open("rb") as stream:
            return b'<meta name="generator" content="qae">' in stream.read(1000)
    return ledger_path(path).exists()


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Yields a path to write a file or folder at. It takes `target`'s place only once it is whole."""
    target = target.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(prefix=f".{target.name}.", dir=target.parent))
    fresh, old = scratch / target.name, scratch / ".old"
    try:
        yield fresh
        for path in [fresh] if fresh.is_file() else filter(Path.is_file, fresh.rglob("*")):
            with path.open("rb") as written:
                os.fsync(written.fileno())
        if target.is_dir() and fresh.is_dir():
            target.rename(old)
        fresh.replace(target)
    finally:
        if old.exists() and not target.exists():
            old.rename(target)
        shutil.rmtree(scratch, ignore_errors=True)
