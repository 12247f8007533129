import json
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file

from conftest import GOLD, read_lines, write_lines
from qae.models.hub import SMALL_ENCODER
from qae.training.loop import Interrupted
from qae.training.options import Only, TrainOptions
from qae.training.run import train


@pytest.fixture
def data():
    """The sample three times over, with a made-up entity layer."""
    records = read_lines(GOLD)
    for record in records[::2]:
        for mention in record["entity_mentions"]:
            mention["entity_type"] = "THING"
        record["entity_mentions"].append({"id": "first", "entity_type": "THING", "start": 0, "end": 1})
    for split in ("train", "dev", "test"):
        write_lines(f"data/{split}.json", records)
    return Path("data")


def weights(folder):
    return {
        (path.parent.name, k): v
        for path in Path(folder).glob("*/model.safetensors")
        for k, v in load_file(path).items()
    }


def same_weights(first, second):
    return weights(first) and all(
        torch.equal(value, weights(second)[key]) for key, value in list(weights(first).items())[::9]
    )


@pytest.mark.parametrize(
    "options",
    [
        "--arch fast",
        "--arch paper",
        "--arch paper --without entity-detection",
        "--arch qa",
        "--arch qa --qa-binary",
        "--arch cnn",
    ],
)
def test_each_architecture_trains_and_is_scored(qae, tiny, data, options):
    qae("train", "--data", data, "--encoder", tiny, "--epochs", 1, *options.split())
    result = qae("eval", "--json", "--sample", 20).json
    assert result["protocol"]["sentences_seen_in_training"] == 20
    assert ("entities" in result) == (options in ("--arch paper", "--arch cnn"))
    given = qae("eval", "--json", "--gold-triggers", "--gold-entities", "--sample", 20).json
    assert (given["protocol"]["gold_inputs"], given["metrics"]["TC"]["f1"]) == (["triggers", "entities"], 100)


def test_training_learns_its_data(qae, data):
    qae("train", "--data", data, "--epochs", 16, "--encoder", SMALL_ENCODER)
    metrics = qae("eval", "--json").json["metrics"]
    assert metrics["TC"]["f1"] > 70 and metrics["AC"]["f1"] > 40


def test_no_test_label_and_no_unseen_type_reaches_the_model(qae, tiny, data):
    command = "train", "--data", data, "--encoder", tiny, "--epochs", 2, "--seen-types", 3
    qae(*command, "--out", "first.model")
    manifest = Path("first.model/manifest.json").read_text()
    seen = {event_type["name"] for event_type in json.loads(manifest)["types"]}
    unseen = set(qae("eval", "--setting", "zero-shot", "--json").json["per_type"])
    assert (len(seen), len(unseen), seen & unseen) == (3, 4, set())

    (data / "test.json").write_text("not even JSON")
    for split in ("train", "dev"):
        records = read_lines(data / f"{split}.json")
        for record in records:
            record["event_mentions"] = [e for e in record["event_mentions"] if e["event_type"] in seen]
        write_lines(data / f"{split}.json", records)
    qae(*command, "--out", "second.model")
    assert Path("second.model/manifest.json").read_text() == manifest
    assert same_weights("first.model", "second.model")


def test_zero_shot_with_no_unseen_type_names_the_option(qae, tiny, data):
    qae("train", "--data", data, "--encoder", tiny, "--epochs", 1, "--only", "triggers")
    qae("eval", "--setting", "zero-shot", fails="--seen-types")


def test_joint_training_asks_each_set_only_its_own_types_and_transfer_reports_shared_ones(qae, tiny, data):
    from qae.training.material import from_data

    other = write_lines(
        "other.json", json.loads(json.dumps(read_lines(GOLD)).replace('"event_type": "', '"event_type": "X:'))
    )
    material = from_data(other, TrainOptions(out=Path()))
    assert all(name.startswith("X:") for example in material.triggers for name in example.types)
    quickly = "--encoder", tiny, "--epochs", 1, "--only", "triggers"
    qae("train", "--data", data, "--data", other, *quickly, "--out", "joint.model")
    assert len(json.loads(Path("joint.model/manifest.json").read_text())["types"]) == 14
    qae("train", "--data", data, *quickly)
    Path("map.toml").write_text('"X:Attack" = "attack"')
    result = qae("eval", "--setting", "cross-ontology", "--data", other, "--type-map", "map.toml", "--json").json
    assert result["shared_types"]["types"] == ["X:Attack"]


@pytest.mark.parametrize("number", [signal.SIGHUP, signal.SIGTERM, signal.SIGINT])
def test_a_signal_leaves_a_checkpoint_that_resumes_to_the_same_model(tiny, data, number):
    settings = {"data": (data,), "encoder": str(tiny), "epochs": 3, "only": Only.TRIGGERS, "device": "cpu"}
    train(TrainOptions(out=Path("whole"), **settings))
    shutil.copytree("whole", "broken")

    def report(item):
        if getattr(item, "done", 0) == 4:
            signal.raise_signal(number)

    before = signal.signal(number, signal.default_int_handler)
    try:
        with pytest.raises(Interrupted):
            train(TrainOptions(out=Path("broken"), **settings), report)
    finally:
        signal.signal(number, before)
    assert same_weights("whole", "broken")
    reports = []
    train(TrainOptions(out=Path("broken"), resume=True, **settings), reports.append)
    assert next(item.done for item in reports if not isinstance(item, str)) == 5
    assert same_weights("whole", "broken") and not Path("broken.checkpoint").exists()


def test_a_full_disk_leaves_the_earlier_model_whole(qae, tiny, data):
    command = ["train", "--data", str(data), "--encoder", str(tiny), "--epochs", "1", "--only", "triggers"]
    qae(*command)
    shutil.copytree("my_types.model", "copy")
    limited = ["sh", "-c", 'ulimit -f 100; exec "$@"', "-", sys.executable, "-m", "qae_cli", *command, "--seed", "1"]
    done = subprocess.run(limited, capture_output=True, text=True, check=False)
    assert done.returncode == 1 and "disk" in done.stderr and "Traceback" not in done.stderr
    assert same_weights("copy", "my_types.model")


def test_only_a_model_is_ever_replaced(qae, data):
    Path(data, "manifest.json").write_text("{}")
    qae("train", "--data", data, "--out", data, fails="is not a qae model")


def test_two_processes_learn_as_one_does(qae, data):
    command = ["train", "--data", data, "--encoder", SMALL_ENCODER, "--epochs", 16, "--only", "triggers"]
    qae(*command, "--out", "one")
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1"]
    subprocess.run(
        [*torchrun, "-m", "qae_cli", *map(str, command), "--device=cpu", "--out=two"], check=True, timeout=300
    )
    one, two = (qae("eval", "--model", name, "--json").json["metrics"]["TC"]["f1"] for name in ("one", "two"))
    assert one > 60 and abs(one - two) < 10
