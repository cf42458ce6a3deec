"""A Llama of one layer with random weights, which converts and loads in an instant."""

import json

import numpy as np
from gguf.vocab import bytes_to_unicode

SHAPES = {
    "model.embed_tokens.weight": (260, 64),
    "model.norm.weight": (64,),
    **{f"model.layers.0.{name}_layernorm.weight": (64,) for name in ("input", "post_attention")},
    **{f"model.layers.0.self_attn.{name}_proj.weight": (64, 64) for name in "qkvo"},
    **{f"model.layers.0.mlp.{name}_proj.weight": (64, 64) for name in ("gate", "up", "down")},
}
CONFIG = {
    "model_type": "llama",
    "hidden_size": 64,
    "intermediate_size": 64,
    "max_position_embeddings": 512,
    "num_attention_heads": 2,
    "num_hidden_layers": 1,
    "rms_norm_eps": 1e-5,
    "vocab_size": 260,
}
TEMPLATE = (
    "{% for m in messages %}<|start|>{{ m.role }}\n{{ m.content }}<|end|>{% endfor %}<|start|>assistant\n"
)


def weights():
    random = np.random.default_rng(0)
    return {name: random.normal(0, 0.1, shape).astype("<f2") for name, shape in SHAPES.items()}


def write_miniature(folder, template=TEMPLATE, **config):
    vocabulary = {token: number for number, token in enumerate([*bytes_to_unicode().values(), "zq"])}
    added = [("<|start|>", True), ("<|end|>", True), ("<think>", False)]
    files = {
        "config.json": CONFIG | config,
        "tokenizer_config.json": {
            "bos_token": "<|start|>",
            "eos_token": "<|end|>",
            "chat_template": template,
        },
        "tokenizer.json": {
            "pre_tokenizer": {"pretokenizers": [{"type": "Digits"}]},
            "model": {"vocab": vocabulary, "merges": [["z", "q"]]},
            "added_tokens": [{"id": 257 + n, "content": t, "special": s} for n, (t, s) in enumerate(added)],
        },
    }
    folder.mkdir(exist_ok=True)
    for name, content in files.items():
        (folder / name).write_text(json.dumps(content))
    (folder / "model.safetensors").write_bytes(_safetensors(weights()))
    return folder


def _safetensors(arrays):
    header, data = {}, b""
    for name, array in arrays.items():
        header[name] = {
            "dtype": "F16",
            "shape": array.shape,
            "data_offsets": [len(data), len(data) + array.nbytes],
        }
        data += array.tobytes()
    text = json.dumps(header).encode()
    return len(text).to_bytes(8, "little") + text + data
