"""A Hugging Face repository, downloaded into the hub's standard cache."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import httpx2
import huggingface_hub
from huggingface_hub import constants, errors
from tqdm import tqdm

from zadan.models.local.progress import Progress, check_space, size_text
from zadan.values.errors import ModelError
from zadan.values.events import Notice, Report

# People set a huge wait to mean "for ever", and the hub's client overflows on one of over 24 days.
_DAY = 86_400
constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, _DAY)
constants.HF_HUB_DOWNLOAD_TIMEOUT = min(constants.HF_HUB_DOWNLOAD_TIMEOUT, _DAY)


class Refused(ModelError):
    """The hub answered, and does not have the model or will not give it to this user."""


class Repository:
    def __init__(self, name: str) -> None:
        self.name = name
        with self._explained():
            self.sizes = self._list()

    def download(self, files: list[str], report: Report) -> Path:
        """Return the folder that holds the files."""
        with self._explained():
            missing = [file for file in files if not self._cached(file)]
            if missing:  # Ask for all of them, in case the repository has changed since the others came.
                self._download(files, sum(self.sizes[file] for file in missing), report)
        return Path(self._cached(files[0])).parents[files[0].count("/")]

    def _list(self) -> dict[str, int]:
        try:
            # This fails at once where listing would retry for half a minute, or wait for ever.
            huggingface_hub.model_info(self.name, timeout=20)
            tree = huggingface_hub.list_repo_tree(self.name, recursive=True)
            return {entry.path: entry.size for entry in tree if isinstance(entry, huggingface_hub.RepoFile)}
        except httpx2.TransportError, errors.OfflineModeIsEnabled:
            if folder := self._cached_snapshot():  # Another program may have downloaded it.
                return list_folder(folder)
            raise

    def _cached_snapshot(self) -> Path | None:
        cache = Path(constants.HF_HUB_CACHE) / f"models--{self.name.replace('/', '--')}"
        if not (cache / "refs/main").is_file():
            return None
        folder = cache / "snapshots" / (cache / "refs/main").read_text()
        return (
            folder if any(file.endswith((".gguf", ".safetensors")) for file in list_folder(folder)) else None
        )

    def _cached(self, file: str) -> str:
        found = huggingface_hub.try_to_load_from_cache(self.name, file)
        return found if isinstance(found, str) else ""

    def _download(self, files: list[str], total: int, report: Report) -> None:
        cache = Path(constants.HF_HUB_CACHE)
        check_space(cache, total, "HF_HOME")
        report(Notice(f"Downloading {self.name} ({size_text(total)}) to {cache}. This happens once."))
        progress = Progress(f"Downloading {self.name}", total, report)
        for file in files:
            huggingface_hub.hf_hub_download(self.name, file, tqdm_class=_bar_for(progress))
        progress.finish()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except errors.HFValidationError as error:
            raise ModelError(
                f"{self.name!r} is not a file, a folder or a repository. Write owner/name, or a path."
            ) from error
        except (
            errors.HfHubHTTPError,
            errors.LocalEntryNotFoundError,
            errors.OfflineModeIsEnabled,
            httpx2.HTTPError,
        ) as error:
            raise self._hub_error(error) from error
        except (OSError, RuntimeError) as error:
            raise ModelError(
                f"Can't download {self.name}: {error}. Check the network and the disk's space, and try again."
            ) from error

    def _hub_error(self, error: BaseException) -> ModelError:
        answers = [cause for cause in (error, error.__cause__) if isinstance(cause, errors.HfHubHTTPError)]
        status = answers[0].response.status_code if answers else None
        if status in (401, 403, 404):
            return Refused(
                f"Hugging Face does not have {self.name} or refuses it ({status}). "
                "Check the name; a gated or private model needs HF_TOKEN."
            )
        if status:
            return ModelError(f"Hugging Face failed to send {self.name} ({status}). Try again later.")
        return ModelError(f"Can't reach Hugging Face to download {self.name}. Check the network.")


def list_folder(folder: Path) -> dict[str, int]:
    files = [*folder.glob("*"), *folder.glob("*/*.gguf")]
    return {file.relative_to(folder).as_posix(): file.stat().st_size for file in files if file.is_file()}


def _bar_for(progress: Progress) -> Any:
    """The hub reports progress only to a progress bar's class."""

    class Bar(tqdm):  # type: ignore[misc]
        def __init__(self, **options: Any) -> None:
            super().__init__(**options | {"file": io.StringIO(), "disable": True})

        def update(self, n: int = 1) -> None:
            progress.advance(int(n))

        def update_transfer(self, n: int) -> None:
            """Without this and the next method, Xet downloads open a second bar and count twice."""

        def set_transfer_postfix_str(self, text: str, refresh: bool = False) -> None:
            pass

    return Bar
