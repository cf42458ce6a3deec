"""Whisper's safetensors to CTranslate2's format. CTranslate2's own converter needs PyTorch."""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import WhisperSpec
from gguf.utility import SafetensorsLocal
from numpy.typing import NDArray
from tokenizers import Tokenizer

_COPIED = ("tokenizer.json", "preprocessor_config.json")
FILES = ("model.safetensors", "config.json", "generation_config.json", *_COPIED)


def convert(source: Path, target: Path) -> None:
    """Write `target` whole or not at all. The caller holds the model's lock."""
    spec = _describe(source)
    spec.validate()
    spec.optimize(quantization="int8")
    partial = target.with_suffix(".partial")
    partial.mkdir(exist_ok=True)
    spec.save(str(partial))
    for file in _COPIED:
        shutil.copyfile(source / file, partial / file)
    shutil.rmtree(target, ignore_errors=True)
    partial.rename(target)


def _describe(source: Path) -> Any:
    config = json.loads((source / "config.json").read_bytes())
    generation = json.loads((source / "generation_config.json").read_bytes())
    sizes = (f"{half}_{size}" for half in ("encoder", "decoder") for size in ("layers", "attention_heads"))
    spec = WhisperSpec(*(config[size] for size in sizes))
    _Weights(source / "model.safetensors").fill(spec)
    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.lang_ids = sorted(generation.get("lang_to_id", {}).values())
    tokenizer = Tokenizer.from_file(str(source / "tokenizer.json"))
    tokens = map(tokenizer.id_to_token, range(config["vocab_size"]))
    # Older tokenizers leave out the timestamps. The empty token must stay: it marks a multilingual model.
    spec.register_vocabulary([f"<|{id}|>" if token is None else token for id, token in enumerate(tokens)])
    return spec


class _Weights:
    def __init__(self, file: Path) -> None:
        self._tensors = SafetensorsLocal(file).tensors

    def fill(self, spec: Any) -> None:
        self._linear(spec.encoder.conv1, "encoder.conv1")
        self._linear(spec.encoder.conv2, "encoder.conv2")
        spec.decoder.embeddings.weight = self._read("decoder.embed_tokens.weight")
        spec.decoder.projection.weight = spec.decoder.embeddings.weight
        for name, half in (("encoder", spec.encoder), ("decoder", spec.decoder)):
            half.position_encodings.encodings = self._read(f"{name}.embed_positions.weight")
            self._norm(half.layer_norm, f"{name}.layer_norm")
            for number, layer in enumerate(half.layer):
                self._layer(layer, f"{name}.layers.{number}")

    def _layer(self, layer: Any, name: str) -> None:
        self._attention(layer.self_attention, f"{name}.self_attn", "q k v", "out")
        if name.startswith("decoder"):
            self._attention(layer.attention, f"{name}.encoder_attn", "q", "k v", "out")
        self._linear(layer.ffn.linear_0, f"{name}.fc1")
        self._linear(layer.ffn.linear_1, f"{name}.fc2")
        self._norm(layer.ffn.layer_norm, f"{name}.final_layer_norm")

    def _attention(self, attention: Any, name: str, *groups: str) -> None:
        """CTranslate2 stacks the projections that read the same input."""
        for linear, group in zip(attention.linear, groups, strict=True):
            self._linear(linear, *(f"{name}.{part}_proj" for part in group.split()))
        self._norm(attention.layer_norm, f"{name}_layer_norm")

    def _linear(self, linear: Any, *names: str) -> None:
        linear.weight = np.concatenate([self._read(f"{name}.weight") for name in names])
        no_bias = np.zeros(len(linear.weight) // len(names), np.float32)
        biases = [no_bias if name.endswith("k_proj") else self._read(f"{name}.bias") for name in names]
        linear.bias = np.concatenate(biases)

    def _norm(self, norm: Any, name: str) -> None:
        norm.gamma, norm.beta = self._read(f"{name}.weight"), self._read(f"{name}.bias")

    def _read(self, name: str) -> NDArray[np.float32]:
        tensor = self._tensors[f"model.{name}"]
        values = tensor.mmap_bytes().view({"F32": "<f4", "F16": "<f2"}[tensor.dtype])
        return np.array(values, np.float32).reshape(tensor.shape)
