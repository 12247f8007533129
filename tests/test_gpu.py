"""These download nothing."""

import numpy as np
import pytest
import torch

from conftest import GOLD
from qae.datasets.reading import read_data
from qae.models.device import CPU, pick_device
from qae.models.model import load_model
from qae.models.options import Arch

pytestmark = [pytest.mark.gpu, pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")]


@pytest.mark.parametrize("arch", Arch)
def test_a_model_trained_on_the_gpu_scores_alike_on_the_cpu(qae, tiny, arch, tmp_path):
    ran = qae("train", "--data", GOLD, "--encoder", tiny, "--arch", arch, "--epochs", 3, "--device", "cuda")
    assert "cuda:0" in ran.err
    sentences = [sentence.words for sentence in read_data(GOLD).sentences]
    on_gpu, on_cpu = (load_model(tmp_path / "my_types.model", device) for device in (pick_device("cuda"), CPU))
    scores = [model.triggers.score(sentences, model.manifest.types) for model in (on_gpu, on_cpu)]
    for first, second in zip(*scores, strict=True):
        np.testing.assert_allclose(first.probabilities, second.probabilities, atol=0.05)
    assert qae("eval", "--gold-triggers", "--device", "cuda", "--json").json["metrics"]["TC"]["f1"] == 100


def test_half_precision_is_used_and_a_missing_card_is_named(qae):
    assert pick_device().dtype in (torch.bfloat16, torch.float16)
    qae("train", "--data", GOLD, "--device", "cuda:99", fails="There is no cuda:99")
