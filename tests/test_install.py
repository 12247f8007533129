"""qae as a user gets it: installed outside the checkout, and with no network."""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest

from conftest import read_lines

ROOT = Path(__file__).parents[1]
INSTALLERS = {"pip": ["pip", "--python", "env/bin/python", "install"], "uv": ["uv", "pip", "install", "-p", "env"]}


def run(*command, **environment):
    done = subprocess.run(
        [*map(str, command)], capture_output=True, text=True, env=os.environ | environment, check=False
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", folder, ROOT)
    return next(folder.glob("*.whl"))


def installed(installer, source):
    """The program, in an environment that borrows its dependencies from this one."""
    venv.create("env", symlinks=True)
    next(Path("env").glob("lib/*/site-packages")).joinpath("borrowed.pth").write_text(sysconfig.get_path("purelib"))
    run(
        sys.executable,
        "-m",
        *INSTALLERS[installer],
        "--no-deps",
        *["--ignore-installed"] * (installer == "pip"),
        source,
    )
    samples = Path(run("env/bin/python", "-c", "from qae.files import samples_folder; print(samples_folder())"))
    assert samples.is_relative_to(Path("env").resolve())
    run("env/bin/qae", "types", "import", samples / "types.toml", "--corpus", samples / "articles")
    return "env/bin/qae", samples / "articles"


def test_the_shipped_weights_are_small(wheel):
    with zipfile.ZipFile(wheel) as archive:
        assert 0 < sum(f.file_size for f in archive.infolist() if f.filename.endswith(".safetensors")) <= 15e6


def test_the_main_job_runs_offline_from_a_wheel_and_its_model_travels(wheel, base):
    program, articles = installed("pip", wheel)
    run(program, "train", HF_HUB_OFFLINE="1")
    assert "DEMO" in run(program, "eval", "--setting", "zero-shot", HF_HUB_OFFLINE="1")
    shutil.move("my_types.model", "elsewhere")
    Path("my_types.db").unlink()
    bare = {"HF_HUB_OFFLINE": "1", "HF_HOME": "empty", "HF_HUB_CACHE": "empty"}
    run(program, "extract", articles, "--model", "elsewhere", **bare)
    assert any(row["arguments"] for row in read_lines("events.jsonl"))


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="this is not a clone")
def test_uv_installs_from_a_git_url(base):
    program, articles = installed("uv", f"git+{ROOT.as_uri()}")
    run(program, "extract", articles)
    assert {row["method"] for row in read_lines("events.jsonl")} == {"base"}


def test_the_doctor_passes_and_gives_a_fix_when_it_does_not(qae, monkeypatch):
    assert "FTS5" in qae("doctor").out
    monkeypatch.setattr("qae.diagnosis.has_fts5", lambda: False)
    assert "Use a Python from" in qae("doctor", fails="").out
