"""The child process that turns a model's name into a GGUF file, by downloading and converting."""

import os
import re
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from zadan.models.local import shelf
from zadan.models.local.choice import choose_files
from zadan.models.local.convert import convert
from zadan.models.local.hub import Refused, Repository, list_folder
from zadan.models.local.metadata import read_config
from zadan.models.local.wire import Failed, Fetched, Parent, exit_within
from zadan.values.errors import ModelError
from zadan.values.events import Notice, Report

BEST = "unsloth/Qwen3-4B-Instruct-2507-GGUF:Q4_K_M"
FALLBACK = "HuggingFaceTB/SmolLM3-3B"


def fetch(name: str, report: Report) -> Path:
    with _turn_at(name, report):
        if path := shelf.find(name):
            return path
        if name == shelf.DEFAULT:
            path = _fetch_default(report)
        else:
            path = _from_folder(name, report) if shelf.is_path(name) else _from_hub(name, report)
        shelf.remember(name, path)
        return path


@contextmanager
def _turn_at(name: str, report: Report) -> Iterator[None]:
    lock = FileLock(shelf.models_folder() / "locks" / shelf.digest(name.lower()))
    try:
        lock.acquire(timeout=0)
    except Timeout:
        report(Notice(f"Waiting for another window, which is fetching local:{name}."))
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def _fetch_default(report: Report) -> Path:
    try:
        return fetch(BEST, report)
    except Refused:
        report(Notice(f"Hugging Face refuses {BEST.partition(':')[0]}, so zadan uses {FALLBACK} instead."))
        return fetch(FALLBACK, report)


def _from_folder(name: str, report: Report) -> Path:
    folder = Path(name)
    if not folder.is_dir():
        raise ModelError(f"There is no file or folder at {name}. Check the path.")
    files = choose_files(name, list_folder(folder))
    return _as_gguf(name, folder, files, "", report)


def _from_hub(name: str, report: Report) -> Path:
    repository_name, wanted = _split(name)
    repository = Repository(repository_name)
    files = choose_files(repository_name, repository.sizes, wanted)
    if "config.json" in files:  # Refuse what can't be converted before downloading gigabytes of it.
        read_config(repository.download(["config.json"], lambda notice: None), repository_name, wanted)
    return _as_gguf(name, repository.download(files, report), files, wanted, report)


def _split(name: str) -> tuple[str, str]:
    """Separate "owner/repository" from ":QUANTISATION" or "/FILE"."""
    match = re.fullmatch(r"([^/:]+/[^/:]+)[/:](.+)", name)
    return (match[1], match[2]) if match else (name, "")


def _as_gguf(name: str, folder: Path, files: list[str], wanted: str, report: Report) -> Path:
    if "config.json" not in files:
        return folder / files[0]
    label = folder.name if shelf.is_path(name) else name
    target = shelf.models_folder() / f"{re.sub(r'[^-.a-zA-Z0-9]', '_', label)}-{shelf.digest(name)[:6]}.gguf"
    weights = [folder / file for file in files if file.endswith(".safetensors")]
    convert(label, weights, target, wanted, report)
    return target


def main(name: str) -> None:
    parent = Parent()
    jobs = parent.jobs()
    number, _ = next(jobs)

    def stop_with_parent() -> None:
        list(jobs)
        exit_within(5)
        # As an exception, this lets the hub and the converter delete their partial files.
        if hasattr(signal, "pthread_kill"):
            signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)
        else:
            signal.raise_signal(signal.SIGINT)

    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=stop_with_parent, daemon=True).start()
    try:
        parent.send(number, Fetched(str(fetch(name, lambda notice: parent.send(number, notice)))))
    except ModelError as error:
        parent.send(number, Failed(str(error)))
    except OSError as error:
        parent.send(
            number, Failed(f"Can't store the model: {error}. Check the disk's free space and permissions.")
        )
    except Exception as error:  # Left to Python, it would abort the process and take the cause with it.
        parent.send(number, Failed(f"Can't fetch local:{name} ({error!r}). Try again, or choose another."))


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        main(sys.argv[1])
    os._exit(0)  # Download threads may still be waiting on the network.
