"""llama.cpp's server, loaded in this process."""

import http.client
import json
import os
import secrets
import signal
import socket
import sys
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

import psutil
import xllamacpp

from zadan.models.local.cores import physical_cores
from zadan.models.local.dialect import Dialect
from zadan.models.local.header import read_header
from zadan.values.errors import ContextOverflow, ModelError

_LONGEST_SOCKET_PATH = 100
_MOST_CHARACTERS_A_TOKEN = 16


class Llama:
    """One slot holds the last prompt. llama.cpp parks earlier ones in RAM and finds them by prefix."""

    def __init__(self, path: Path, window: int, threads: int, scratch: Path) -> None:
        header = read_header(path)
        self.window = min(window, header.get(f"{header.get('general.architecture')}.context_length", window))
        self.scratch = scratch
        self._dialect = Dialect(header)
        self._key = secrets.token_hex(16)
        self._socket = str(scratch / "llama.sock")
        self._has_socket = sys.platform != "win32" and len(os.fsencode(self._socket)) < _LONGEST_SOCKET_PATH
        self._params = self._parameters(path, threads or physical_cores())
        self.reload()

    def reload(self) -> None:
        """Start with empty caches. There is no other way to clear the prompts that are parked in RAM."""
        self._server: Any = None
        Path(self._socket).unlink(missing_ok=True)
        try:
            self._server = xllamacpp.Server(self._params)
        except RuntimeError as error:
            time.sleep(0.2)  # The true cause is in llama.cpp's log, which another thread writes.
            raise RuntimeError("error loading model: it is damaged, unsupported or too large") from error
        signal.signal(signal.SIGTERM, signal.SIG_DFL)  # llama.cpp's handler would leave us alive and deaf.
        # Wait until the server takes work: unloading it any earlier hangs for ever.
        self._post("/slots/0?action=erase", {})

    def render(self, messages: list[dict[str, str]], prefill: str) -> str:
        if sum(len(message["content"]) for message in messages) > self.window * _MOST_CHARACTERS_A_TOKEN:
            raise self._overflow()  # Without spending seconds on counting its tokens.
        safe = [message | {"content": self._dialect.defuse(message["content"])} for message in messages]
        body = {"messages": safe, "chat_template_kwargs": {"enable_thinking": False}}
        prompt = self._post("/apply-template", body)["prompt"]
        return self._dialect.settle(prompt) + self._dialect.defuse(prefill)

    def complete(self, prompt: str, options: dict[str, Any], stop: Callable[[dict[str, Any]], bool]) -> None:
        """Pass `stop` a chunk for each batch that is read and each piece written, until it returns True."""
        errors = []

        def receive(chunk: dict[str, Any]) -> bool:
            if "choices" in chunk:
                return stop(chunk)
            errors.append(chunk)
            return True

        fixed = {
            "prompt": prompt,
            "stream": True,
            "return_progress": True,
            "logit_bias": self._dialect.banned,
        }
        self._server.handle_completions(options | fixed, receive)
        if errors:
            raise self._error(errors[0])

    def bring_to_slot(self, prompt: str) -> None:
        """Fetch as much of the prompt as has been read before, and read no more."""
        self.complete(prompt, {"max_tokens": 1}, lambda chunk: True)

    def save_slot(self, prompt: str, file: Path) -> None:
        """Write what has been read of the prompt to a file in `scratch`."""
        self.bring_to_slot(prompt)
        self._post("/slots/0?action=save", {"filename": file.name})
        file.chmod(0o600)

    def restore_slot(self, file: Path) -> None:
        self._post("/slots/0?action=restore", {"filename": file.name})

    def _parameters(self, path: Path, threads: int) -> Any:
        params = xllamacpp.CommonParams()
        params.model.path, params.n_ctx = str(path), self.window
        params.chat_template = self._dialect.template
        params.cpuparams.n_threads = params.cpuparams_batch.n_threads = threads
        # Reading can stop only between batches. A CPU is as fast with small ones, and a GPU is not.
        params.n_batch = params.n_ubatch = 512 if _has_gpu() else 32
        params.cache_ram_mib = min(2048, psutil.virtual_memory().total // 8 // 2**20)
        params.slot_save_path = f"{self.scratch}{os.sep}"
        params.api_keys, params.ui, params.n_threads_http = [self._key], False, 1
        params.hostnames = [self._socket if self._has_socket else "127.0.0.1"]
        params.verbosity, params.warmup, params.fit_params = 1, False, _has_gpu()
        return params

    def _post(self, route: str, body: dict[str, Any]) -> Any:
        """Templates and slots have no Python call, only a route."""
        with closing(self._connect()) as connection:
            connection.request(
                "POST",
                route,
                json.dumps(body),
                {"Authorization": f"Bearer {self._key}", "Content-Type": "application/json"},
            )
            answer = json.load(connection.getresponse())
        if "error" in answer:
            raise self._error(answer)
        return answer

    def _connect(self) -> http.client.HTTPConnection:
        if not self._has_socket:
            return http.client.HTTPConnection(self._server.listening_address.removeprefix("http://"))
        connection = http.client.HTTPConnection("localhost")
        connection.sock = socket.socket(socket.AF_UNIX)
        connection.sock.connect(self._socket)
        return connection

    def _error(self, answer: dict[str, Any]) -> ModelError:
        error = answer.get("error", answer)
        if error.get("type") == "exceed_context_size_error":
            return self._overflow()
        return ModelError(f"The embedded model refused the request: {error.get('message')}")

    def _overflow(self) -> ContextOverflow:
        return ContextOverflow(
            f"The prompt is over the model's {self.window:,} tokens. Send less.", self.window
        )


def _has_gpu() -> bool:
    kinds = xllamacpp.ggml_backend_dev_type
    return any(device["type"] == kinds.GGML_BACKEND_DEVICE_TYPE_GPU for device in xllamacpp.get_device_info())
