"""Llama and SmolLM safetensors to GGUF, with numpy and a few rows at a time."""

import math
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import gguf
import numpy as np
from gguf import GGMLQuantizationType as Kind
from gguf.utility import LocalTensor, SafetensorsLocal
from numpy.typing import NDArray

from zadan.models.local import metadata
from zadan.models.local.choice import SMALL
from zadan.models.local.metadata import Json
from zadan.models.local.progress import Progress, check_space, size_text
from zadan.values.errors import ModelError
from zadan.values.events import Notice, Report

# These are a small part of a model, and cost it the most when they are coarse.
_DELICATE = ("token_embd", "output.weight", "attn_k", "attn_v")
_STORED_AS = {"BF16": "<u2", "F16": "<f2", "F32": "<f4"}


class _Tensor(NamedTuple):
    name: str
    source: LocalTensor
    kind: Kind

    @property
    def byte_shape(self) -> tuple[int, ...]:
        return gguf.quant_shape_to_byte_shape(self.source.shape, self.kind)


def convert(name: str, weights: list[Path], target: Path, quantisation: str, report: Report) -> None:
    """Write `target` whole or not at all. The caller holds the model's lock."""
    config = metadata.read_config(weights[0].parent, name, quantisation)
    partial = target.with_suffix(".partial")
    writer = gguf.GGUFWriter(partial, gguf.MODEL_ARCH_NAMES[metadata.architecture(config)])
    try:
        metadata.write_shape(writer, config)
        metadata.write_tokenizer(writer, config, weights[0].parent, name)
        tensors = _plan(_read_sources(weights), config, quantisation)
        size = sum(math.prod(tensor.byte_shape) for tensor in tensors)
        check_space(target.parent, size, "ZADAN_MODELS")
        report(Notice(f"Converting {name} ({size_text(size)}) into {target.parent}. This happens once."))
        progress = Progress(f"Converting {name}", size, report)
        _write(writer, tensors, config, progress.advance)
        _commit(partial, target)
        progress.finish()
    except (LookupError, ValueError, TypeError) as error:
        raise ModelError(
            f"Can't convert {name}: its files are damaged or unusual ({error}). Fetch it again."
        ) from error
    finally:
        partial.unlink(missing_ok=True)


def _read_sources(weights: list[Path]) -> dict[str, LocalTensor]:
    sources = {name: tensor for file in weights for name, tensor in SafetensorsLocal(file).tensors.items()}
    index = weights[0].with_name("model.safetensors.index.json")
    if index.is_file() and (missing := metadata.read_json(index)["weight_map"].keys() - sources.keys()):
        raise ValueError(f"{len(missing)} tensors are missing")
    return {name: tensor for name, tensor in sources.items() if not name.endswith("rotary_emb.inv_freq")}


def _plan(sources: dict[str, LocalTensor], config: Json, quantisation: str) -> list[_Tensor]:
    names = gguf.get_tensor_name_map(metadata.architecture(config), config["num_hidden_layers"])
    is_small = sum(math.prod(source.shape) for source in sources.values()) < SMALL
    bulk = Kind[quantisation.upper() or ("Q8_0" if is_small else "Q4_0")]
    tensors = []
    for source_name, source in sources.items():
        if not (name := names.get_name(source_name, try_suffixes=(".weight", ".bias"))):
            raise ValueError(f"unknown tensor {source_name}")
        kind = Kind.Q8_0 if any(part in name for part in _DELICATE) and "attn_output" not in name else bulk
        is_matrix = len(source.shape) == 2 and source.shape[1] % 32 == 0
        tensors.append(_Tensor(name, source, kind if is_matrix else Kind.F32))
    return tensors


def _write(
    writer: gguf.GGUFWriter, tensors: list[_Tensor], config: Json, advance: Callable[[int], None]
) -> None:
    for tensor in tensors:
        writer.add_tensor_info(
            tensor.name, tensor.byte_shape, np.dtype(np.uint8), math.prod(tensor.byte_shape), tensor.kind
        )
    factors = _rope_factors(config)
    if factors is not None:
        writer.add_tensor_info("rope_freqs.weight", factors.shape, factors.dtype, factors.nbytes)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_ti_data_to_file()
    with ThreadPoolExecutor(min(8, os.cpu_count() or 1)) as pool:
        for tensor in tensors:
            writer.write_tensor_data(_quantised(tensor, metadata.head_size(config), pool, advance))
    if factors is not None:
        writer.write_tensor_data(factors)
    writer.close()


def _quantised(
    tensor: _Tensor, head: int, pool: ThreadPoolExecutor, advance: Callable[[int], None]
) -> NDArray[np.uint8]:
    result = np.empty(tensor.byte_shape, np.uint8)
    rows = tensor.source.shape[0]
    step = head if len(tensor.source.shape) == 2 else rows

    def piece(start: int) -> NDArray[Any]:
        values = _read_rows(tensor.source, start, min(step, rows - start))
        if ".attn_q." in tensor.name or ".attn_k." in tensor.name:
            # Transformers rotates a head's first half against its second; llama.cpp rotates neighbours.
            values = values.reshape(-1, 2, head // 2, *values.shape[1:]).swapaxes(1, 2).reshape(values.shape)
        return gguf.quantize(values, tensor.kind).view(np.uint8).ravel()

    flat, offset = result.reshape(-1), 0
    for data in pool.map(piece, range(0, rows, step)):
        flat[offset : offset + data.size] = data
        offset += data.size
        advance(data.size)
    return result


def _read_rows(source: LocalTensor, start: int, count: int) -> NDArray[np.float32]:
    stored, width = np.dtype(_STORED_AS[source.dtype]), math.prod(source.shape[1:])
    offset = source.data_range.offset + start * width * stored.itemsize
    values = np.fromfile(source.data_range.filename, stored, count * width, offset=offset)
    if source.dtype == "BF16":  # The upper half of a float32, which numpy has no type for.
        values = (values.astype(np.uint32) << 16).view(np.float32)
    return values.astype(np.float32, copy=False).reshape(count, *source.shape[1:])


def _rope_factors(config: Json) -> NDArray[np.float32] | None:
    """Llama 3.1 and later slow their longest rotations by `factor`, and blend those in between."""
    rope, head = config["rope"], metadata.head_size(config)
    if rope.get("rope_type") != "llama3":
        return None
    wavelengths = 2 * np.pi * metadata.rope_base(config) ** (np.arange(0, head, 2) / head)
    turns = rope["original_max_position_embeddings"] / wavelengths
    kept = np.interp(turns, [rope["low_freq_factor"], rope["high_freq_factor"]], [0, 1])
    return np.asarray(1 / (kept + (1 - kept) / rope["factor"]), np.float32)


def _commit(partial: Path, target: Path) -> None:
    with partial.open("r+b") as file:
        os.fsync(file.fileno())  # Or a power cut could leave the right name on the wrong bytes.
    partial.replace(target)
