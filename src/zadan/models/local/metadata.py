"""A safetensors model's configuration and tokenizer, as GGUF metadata."""

import json
from pathlib import Path
from typing import Any

import gguf

from zadan.values.errors import ModelError

Json = dict[str, Any]

_ARCHITECTURES = {"llama": gguf.MODEL_ARCH.LLAMA, "smollm3": gguf.MODEL_ARCH.SMOLLM3}
_USE_GGUF = "Choose a GGUF repository or file of this model."


def read_config(folder: Path, name: str, quantisation: str) -> Json:
    """Read config.json, and refuse what would be converted wrongly."""
    config = read_json(folder / "config.json")
    rope = config["rope"] = config.get("rope_parameters") or config.get("rope_scaling") or {}
    if (kind := config.get("model_type")) not in _ARCHITECTURES:
        raise ModelError(f"{name} is a {kind} model, and only Llama and SmolLM can be converted. {_USE_GGUF}")
    if config.get("quantization_config") or rope.get("rope_type", rope.get("type")) not in (
        None,
        "default",
        "llama3",
    ):
        raise ModelError(f"{name} is quantised or scaled in a way that can't be converted. {_USE_GGUF}")
    if quantisation.upper() not in ("", "Q4_0", "Q8_0"):
        raise ModelError(f"{name} can't be converted to {quantisation}. Choose Q4_0 or Q8_0.")
    return config


def read_json(path: Path) -> Json:
    try:
        return dict(json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError) as error:
        raise ModelError(f"{path} is missing or is not a JSON object. Fetch the model again.") from error


def architecture(config: Json) -> gguf.MODEL_ARCH:
    return _ARCHITECTURES[config["model_type"]]


def head_size(config: Json) -> int:
    return int(config.get("head_dim") or config["hidden_size"] // config["num_attention_heads"])


def rope_base(config: Json) -> float:
    return float(config["rope"].get("rope_theta") or config.get("rope_theta", 10_000))


def write_shape(writer: gguf.GGUFWriter, config: Json) -> None:
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config.get("num_key_value_heads") or config["num_attention_heads"])
    writer.add_key_length(head_size(config))
    writer.add_value_length(head_size(config))
    writer.add_rope_dimension_count(head_size(config))
    writer.add_rope_freq_base(rope_base(config))
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_vocab_size(config["vocab_size"])


def write_tokenizer(writer: gguf.GGUFWriter, config: Json, folder: Path, name: str) -> None:
    tokenizer = read_json(folder / "tokenizer.json")
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(_splitting_rule(tokenizer, name))
    tokens, kinds = _vocabulary(tokenizer, config["vocab_size"])
    writer.add_token_list(tokens)
    writer.add_token_types(kinds)
    merges = tokenizer["model"]["merges"]
    writer.add_token_merges([merge if isinstance(merge, str) else " ".join(merge) for merge in merges])
    writer.add_add_bos_token("SpecialToken" in json.dumps(tokenizer.get("post_processor")))
    _write_chat_settings(writer, folder, tokens)


def _splitting_rule(tokenizer: Json, name: str) -> str:
    """llama.cpp knows by name how each tokenizer splits text into words."""
    first = (tokenizer.get("pre_tokenizer") or {}).get("pretokenizers", [{}])[0]
    if first.get("type") == "Digits":
        return "smollm"
    if r"[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}|" in first.get("pattern", {}).get("Regex", ""):
        return "llama-bpe"
    raise ModelError(
        f"{name} has neither Llama 3's tokenizer nor SmolLM's, so it can't be converted. {_USE_GGUF}"
    )


def _vocabulary(tokenizer: Json, size: int) -> tuple[list[str], list[gguf.TokenType]]:
    tokens, kinds = [f"[PAD{number}]" for number in range(size)], [gguf.TokenType.UNUSED] * size
    for token, number in tokenizer["model"]["vocab"].items():
        tokens[number], kinds[number] = token, gguf.TokenType.NORMAL
    for added in tokenizer["added_tokens"]:
        tokens[added["id"]] = added["content"]
        kinds[added["id"]] = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
    return tokens, kinds


def _write_chat_settings(writer: gguf.GGUFWriter, folder: Path, tokens: list[str]) -> None:
    settings = read_json(folder / "tokenizer_config.json")
    for key, add in (("bos_token", writer.add_bos_token_id), ("eos_token", writer.add_eos_token_id)):
        if token := settings.get(key):
            add(tokens.index(token if isinstance(token, str) else token["content"]))
    file = folder / "chat_template.jinja"
    if template := file.read_text(encoding="utf-8") if file.is_file() else settings.get("chat_template"):
        writer.add_chat_template(template)
