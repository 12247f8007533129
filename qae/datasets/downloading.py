"""Downloading the open data sets from their makers' repositories.

Each is fetched by git at a pinned commit. A commit's id is a checksum of every file in it, and git
verifies that on arrival, so a mirror cannot change the data.
"""

import json
import os
import shutil
import subprocess
import tempfile
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from qae.errors import QaeError
from qae.files import replacing
from qae.progress import Report, silent


@dataclass(frozen=True)
class Part:
    repository: str
    commit: str
    paths: dict[str, str]
    """From a path in the repository to its place in the set's folder."""


@dataclass(frozen=True)
class Source:
    terms: str
    parts: tuple[Part, ...]
    finish: Callable[[Path], None] | None = None


def _rebuild_geneva(folder: Path) -> None:
    """GENEVA publishes subsets of its training split, not the whole. Their union stands in for it."""
    held_out = {json.loads(line)["wnd_id"] for name in ("dev", "test") for line in _lines(folder / f"{name}.json")}
    windows: dict[str, dict[str, list[dict[str, str]]]] = {}
    for path in sorted((folder / "subsets").rglob("train*.json")):
        for record in map(json.loads, _lines(path)):
            if record["wnd_id"] not in held_out:
                first = windows.setdefault(record["wnd_id"], record)
                for key in ("event_mentions", "entity_mentions"):
                    first[key] = list({item["id"]: item for item in first[key] + record[key]}.values())
    (folder / "train.json").write_text("".join(json.dumps(record) + "\n" for record in windows.values()))
    shutil.rmtree(folder / "subsets")


def _lines(path: Path) -> list[bytes]:
    return list(filter(bytes.strip, path.read_bytes().splitlines()))


def _unzip_qanom(folder: Path) -> None:
    with zipfile.ZipFile(folder / "qanom.zip") as archive:
        for member in archive.namelist():
            if Path(member).match("annot.*.csv"):
                (folder / Path(member).name).write_bytes(archive.read(member))
    (folder / "qanom.zip").unlink()


SOURCES = {
    "geneva": Source(
        "Parekh et al. 2023, CC BY 3.0",
        (
            Part(
                "PlusLabNLP/GENEVA",
                "97c30cf73d92e03aae01fc08086ac45cc1625f6c",
                {"data": "subsets", "data/val.json": "dev.json", "data/test.json": "test.json"},
            ),
            Part(
                "PlusLabNLP/GENEVA",
                "5896b4b15472fe31244645b35f04bb25c6826588",
                {"meta_data/event_ontology.json": "event_ontology.json"},
            ),
        ),
        _rebuild_geneva,
    ),
    "qanom": Source(
        "Klein et al. 2020, MIT; text CC BY and CC BY-SA",
        (Part("kleinay/QANom", "b60182b8b8948462b7c5b1f93030c2764bf43b9c", {"qanom_dataset.zip": "qanom.zip"}),),
        _unzip_qanom,
    ),
    "qasrl-gs": Source(
        "Roit et al. 2020, MIT; text CC BY and CC BY-SA",
        (
            Part(
                "plroit/qasrl-gs",
                "f7c64ae9b6fe48ff3910c3e59850a12ec278bf83",
                {"data/gold": "gold", "data/sentences": "sentences"},
            ),
        ),
    ),
    "propbank-frames": Source(
        "the PropBank project, CC BY-SA 4.0",
        (Part("propbank/propbank-frames", "eca3b2fcaa1e8e4927819aa416dbcfd9f573ffd8", {"frames": "frames"}),),
    ),
    "propbank-ewt": Source(
        "the PropBank project and Universal Dependencies, CC BY-SA 4.0",
        (
            Part(
                "propbank/propbank-release", "64af823057ba94204e0e588146a1baacfacd9abc", {"data/google/ewt": "propbank"}
            ),
            Part(
                "UniversalDependencies/UD_English-EWT",
                "3e9da4e5df367762dcf27b92f33431bfeaae4750",
                {"not-to-release/sources": "ud"},
            ),
        ),
    ),
}


def download(name: str, out: Path, host: str, report: Report = silent) -> Path:
    if name not in SOURCES:
        raise QaeError(f"There is no data set called {name!r}. qae can get {', '.join(SOURCES)}, or all as `base`.")
    source, target = SOURCES[name], out / name
    if target.exists():
        report(f"{target} is already there.")
        return target
    report(f"Getting {name} ({source.terms}).")
    with replacing(target) as folder:
        folder.mkdir()
        for part in source.parts:
            with tempfile.TemporaryDirectory(dir=folder.parent) as clone:
                _check_out(f"{host.rstrip('/')}/{part.repository}", part, Path(clone))
                for path, place in part.paths.items():
                    (shutil.copytree if Path(clone, path).is_dir() else shutil.copyfile)(
                        Path(clone, path), folder / place
                    )
        if source.finish:
            source.finish(folder)
    return target


def _check_out(url: str, part: Part, folder: Path) -> None:
    if not shutil.which("git"):
        raise QaeError("`qae data get` needs git. Install it, and run the command again.")
    for command in (
        ["init", "--quiet"],
        [
            "-c",
            "fetch.fsck.zeroPaddedFilemode=ignore",
            "-c",
            "fetch.fsckObjects=true",
            "fetch",
            "--quiet",
            "--depth=1",
            "--",
            url,
            part.commit,
        ],
        ["-c", "core.symlinks=false", "checkout", "--quiet", part.commit, "--", *part.paths],
    ):
        environment = {**os.environ, "GIT_TERMINAL_PROMPT": "0"}
        done = subprocess.run(
            ["git", *command], cwd=folder, env=environment, capture_output=True, text=True, check=False
        )
        if done.returncode:
            raise QaeError(
                f"Cannot get commit {part.commit[:10]} of {url}: {done.stderr.strip()} "
                "Check the network, or try --mirror."
            )
