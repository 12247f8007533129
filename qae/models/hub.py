"""Finding pretrained models: a folder, the local cache, and only then the Hugging Face hub."""

from pathlib import Path

from qae.errors import QaeError

SMALL_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
# The strongest widely used encoder on span tasks that needs no extra tokenizer package, and the one
# behind most of TextEE's published scores.
LARGE_ENCODER = "FacebookAI/roberta-large"

_SETTINGS = ["config.json", "modules.json", "sentence_bert_config.json", "*_Pooling/config.json"]
_TOKENIZER = ["tokenizer*", "vocab.*", "merges.txt", "special_tokens_map.json", "*.model"]


def cached(name: str) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    for weights in ("model.safetensors", "pytorch_model.bin"):
        found = try_to_load_from_cache(name, weights)
        if isinstance(found, str):
            return Path(found).parent
    return None


def fetch(name: str) -> Path:
    """The model's folder. Once it has been downloaded, the network is not asked again."""
    from huggingface_hub import snapshot_download

    if Path(name).expanduser().is_dir():
        return Path(name).expanduser()
    try:
        # Weights come last, so that their presence proves a whole download.
        for files in (_SETTINGS + _TOKENIZER, ["model.safetensors"], ["pytorch_model.bin"]):
            if folder := cached(name):
                return folder
            snapshot_download(name, allow_patterns=files)
    except Exception as error:  # The hub client raises its HTTP library's errors as well as its own.
        raise QaeError(
            f"Cannot get the encoder {name}: {str(error).strip().splitlines()[0]} "
            "Check its name and the network, or give a folder that holds it."
        ) from error
    if folder := cached(name):
        return folder
    raise QaeError(f"{name} has neither model.safetensors nor pytorch_model.bin. Choose another encoder.")
