import json
import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

from qae.curation.types_file import read_types
from qae.curation.workbench import Workbench
from qae.files import samples_folder
from qae.text.corpus import Corpus
from qae_cli.app import main

settings.register_profile("quick", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("quick")

SAMPLES = samples_folder()
ARTICLES, GOLD, TYPES = SAMPLES / "articles", SAMPLES / "gold.jsonl", SAMPLES / "types.toml"
SHARED = Path(__file__).parents[2] / "shared" / "data"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the public data sets are not here")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Indexes go to a cache of the tests' own. Downloaded encoders stay where they are."""
    hub = os.environ.get("HF_HOME") or Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "huggingface")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HF_HOME", str(hub))
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@dataclass
class Ran:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def qae(capsys):
    """Runs a command. It must succeed, unless `fails` gives part of the message that it must fail with."""

    def run(*arguments, fails=None):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        ran = Ran(stopped.value.code, *capsys.readouterr())
        assert bool(ran.code) == (fails is not None), ran.err
        assert (fails or "") in ran.err
        return ran

    return run


@pytest.fixture
def corpus(tmp_path):
    return Path(shutil.copytree(ARTICLES, tmp_path / "articles"))


@pytest.fixture
def bench():
    """my_types.db, with the sample's types."""
    bench = Workbench.open(Path("my_types.db"), create=True)
    bench.use_corpus(Corpus(ARTICLES))
    bench.import_types(read_types(TYPES))
    return bench


@pytest.fixture(scope="session")
def base():
    from qae.base.loading import load_base
    from qae.models.device import pick_device

    return load_base(pick_device("cpu"))


@pytest.fixture(scope="session")
def tiny_encoders(tmp_path_factory):
    """Untrained encoders of each family, over the sample's words."""
    import torch
    import transformers
    from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

    words = sorted(set(re.findall(r"\w+|\S", GOLD.read_text().lower())) | {"##s", "##ed"})
    specials = {f"{name}_token": f"[{name.upper()}]" for name in ("unk", "pad", "cls", "sep")}
    vocabulary = {word: n for n, word in enumerate([*specials.values(), *words])}
    core = Tokenizer(models.WordPiece(vocabulary, unk_token="[UNK]"))
    core.normalizer, core.pre_tokenizer = normalizers.Lowercase(), pre_tokenizers.BertPreTokenizer()
    shape = {"hidden_size": 48, "intermediate_size": 64, "num_hidden_layers": 3, "num_attention_heads": 2}
    shape |= {"vocab_size": len(vocabulary), "max_position_embeddings": 130, "pad_token_id": 1}
    ids = {"bos_token_id": 2, "cls_token_id": 2, "eos_token_id": 3, "sep_token_id": 3}
    folders = {}
    for family in ("bert", "roberta", "modernbert"):
        folder = folders[family] = tmp_path_factory.mktemp(family)
        torch.manual_seed(0)
        config = transformers.AutoConfig.for_model(family, **shape, **ids)
        transformers.AutoModel.from_config(config).save_pretrained(folder)
        transformers.PreTrainedTokenizerFast(tokenizer_object=core, **specials).save_pretrained(folder)
    return folders


@pytest.fixture(scope="session")
def tiny(tiny_encoders):
    return tiny_encoders["bert"]


def write_lines(path, records):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text("".join(json.dumps(record) + "\n" for record in records))
    return Path(path)


def read_lines(path):
    return [json.loads(line) for line in Path(path).read_bytes().splitlines()]
