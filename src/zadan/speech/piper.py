"""Piper's voices, fetched by name."""

import json
from pathlib import Path

import onnxruntime
from piper import PiperConfig, PiperVoice

from zadan.models.local.hub import Repository
from zadan.speech.audio import wav
from zadan.speech.shelf import shelved
from zadan.values.errors import ModelError
from zadan.values.events import Report

REPOSITORY = "rhasspy/piper-voices"
MAX_LOADED = 8
_PAUSE_SECONDS = 0.25

_loaded: dict[str, PiperVoice] = {}


def speak(text: str, name: str, threads: int, report: Report) -> bytes:
    voice = _loaded.pop(name, None) or _load(shelved(name, lambda: _fetch(name, report)), threads)
    _loaded[name] = voice
    if len(_loaded) > MAX_LOADED:
        del _loaded[next(iter(_loaded))]
    pause = bytes(2 * int(voice.config.sample_rate * _PAUSE_SECONDS))
    samples = b"".join(sentence.audio_int16_bytes + pause for sentence in voice.synthesize(text))
    return wav(samples, voice.config.sample_rate)


def _fetch(name: str, report: Report) -> Path:
    repository = Repository(REPOSITORY)
    for file in repository.sizes:
        if Path(file).name == f"{name}.onnx":
            return repository.download([file, f"{file}.json"], report) / file
    raise ModelError(f"There is no voice called {name!r}. Choose one from huggingface.co/{REPOSITORY}.")


def _load(file: Path, threads: int) -> PiperVoice:
    """`PiperVoice.load` would take every core, and keep them spinning while the chat model needs them."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    session = onnxruntime.InferenceSession(file, options, providers=["CPUExecutionProvider"])
    config = PiperConfig.from_dict(json.loads(file.with_suffix(".onnx.json").read_bytes()))
    return PiperVoice(session, config, download_dir=file.parent)
