"""Whisper, through faster-whisper."""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from faster_whisper import WhisperModel

from zadan.models.local.hub import Refused, Repository
from zadan.models.local.shelf import DEFAULT
from zadan.speech import convert
from zadan.speech.decoding import Samples
from zadan.speech.shelf import place_for, shelved
from zadan.values.errors import ModelError
from zadan.values.events import Notice, Report

# Smaller ones are poor at Japanese and Korean, and larger ones keep a person waiting on a CPU.
BEST = "Systran/faster-whisper-small"
FALLBACK = "openai/whisper-small"  # The same weights, in twice the download.

_READY_FILES = ("model.bin", "config.json", "tokenizer.json", "preprocessor_config.json", "vocabulary.")
_CODES = {"fil": "tl", "nb": "no"}


def transcribe(
    samples: Samples, name: str, language: str | None, threads: int, report: Report
) -> Iterator[str]:
    """Give the text in pieces, each worked out when it is asked for."""
    model = _load(find(name, report), threads)
    language = _CODES.get(language or "", language)
    segments, _ = model.transcribe(
        samples,
        language=language if language in model.supported_languages else None,
        vad_filter=True,  # Given only noise, Whisper invents words.
        condition_on_previous_text=False,
        temperature=0,
    )
    return (segment.text for segment in segments)


@lru_cache(1)
def _load(file: Path, threads: int) -> WhisperModel:
    return WhisperModel(str(file.parent), device="cpu", compute_type="int8", cpu_threads=threads)


def find(name: str, report: Report) -> Path:
    """Give the model's model.bin, fetching it if need be."""
    folder = Path(name).expanduser()
    if not folder.is_absolute():
        return shelved(name, lambda: _fetch_default(report) if name == DEFAULT else _fetch(name, report))
    if not (folder / "model.bin").is_file():
        raise ModelError(f"{folder} has no model.bin. Name the folder of a model for faster-whisper.")
    return folder / "model.bin"


def _fetch_default(report: Report) -> Path:
    try:
        return find(BEST, report)
    except Refused:
        report(Notice(f"Hugging Face refuses {BEST}, so zadan uses {FALLBACK} instead."))
        return find(FALLBACK, report)


def _fetch(name: str, report: Report) -> Path:
    repository = Repository(name)
    if "model.bin" in repository.sizes:
        files = [file for file in repository.sizes if file.startswith(_READY_FILES)]
        return repository.download(files, report) / "model.bin"
    if not repository.sizes.keys() >= set(convert.FILES):
        raise ModelError(f"{name} is not a Whisper model. Use one such as local:{FALLBACK}.")
    source = repository.download(list(convert.FILES), report)
    report(Notice(f"Converting {name}. This happens once."))
    convert.convert(source, place_for(name))
    return place_for(name) / "model.bin"
