"""Which of the files in a repository or a folder make up the model."""

import re
from collections.abc import Mapping

from zadan.values.errors import ModelError

_BY_MERIT = ("Q4_K_M", "Q4_K_S", "Q4_0", "IQ4_XS", "Q5_K_M", "Q6_K", "Q8_0", "BF16", "F16")
SMALL = 700_000_000  # Weights, and so bytes at 8 bits. A smaller model is fast anyway, and poor at 4 bits.
_SHARD = re.compile(r"-\d{5}-of-\d{5}(?=\.gguf$)")
_DESCRIPTIONS = (
    "config.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "chat_template.jinja",
    "model.safetensors.index.json",
)


def choose_files(name: str, sizes: Mapping[str, int], wanted: str = "") -> list[str]:
    """Return a GGUF's shards in order, or what conversion needs. `wanted` is a file or a quantisation."""
    models: dict[str, list[str]] = {}
    for file in sorted(sizes):
        if file.lower().endswith(".gguf") and not re.search("mmproj|imatrix", file, re.IGNORECASE):
            models.setdefault(_SHARD.sub("", file), []).append(file)
    if models:
        totals = {model: sum(sizes[file] for file in files) for model, files in models.items()}
        return models[_choose_gguf(name, sorted(totals, key=totals.__getitem__), totals, wanted)]
    weights = [file for file in sorted(sizes) if re.fullmatch(r"model[-\w]*\.safetensors", file)]
    if wanted.lower().endswith(".gguf"):
        raise ModelError(f"{name} has no file {wanted}. Leave out the file's name.")
    if not weights or "config.json" not in sizes:
        raise ModelError(
            f"{name} has no GGUF file and no safetensors model. Choose a GGUF repository or file."
        )
    return [file for file in _DESCRIPTIONS if file in sizes] + weights


def _choose_gguf(name: str, models: list[str], sizes: Mapping[str, int], wanted: str) -> str:
    if wanted:
        if found := _matching(models, _SHARD.sub("", wanted)):
            return found[0]
        raise ModelError(f"{name} has no {wanted}. Choose from {', '.join(models)}.")
    small = [model for model in _matching(models, "Q8_0") if sizes[model] < SMALL]
    return next(iter(small + [model for label in _BY_MERIT for model in _matching(models, label)] + models))


def _matching(models: list[str], label: str) -> list[str]:
    return [model for model in models if re.search(rf"(?<![^-_./]){re.escape(label)}(?!\w)", model, re.I)]
