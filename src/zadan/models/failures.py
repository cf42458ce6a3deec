"""What went wrong with a request, and how to put it to the user."""

import re
from collections.abc import Mapping
from typing import Any

import msgspec

from zadan.models.servers import LOCAL_DEFAULT, Server
from zadan.values.errors import ContextOverflow, ModelError

UNREACHABLE, BROKEN, UNUSABLE = -1, -2, -3  # Statuses for failures that have none in HTTP.

_STATUS_OF_KIND = {"invalid": 400, "authentication": 401, "billing": 402, "permission": 403, "rate": 429}
_EMPTY_WALLET = (
    r"insufficient_quota|credit.balance|(spend|usage)_limit_(exceeded|reached)|billing_error"
    r"|insufficient (balance|credits)"
)
_WRONG_KEY = r"api[ _]key[ _](not valid|invalid)|(invalid|incorrect)[ _]api[ _]key|pass a valid api key"
_CANNOT_CHAT = r"not a chat model|does not support (chat|generate|completion)"
_RETIRED = r"deprecated|decommissioned|retired|shut down|no longer (available|supported)"
_UNKNOWN_MODEL = r"model_not_found|invalid[ _]model|not a valid model|model not exist|unknown model"
# Each of these captures the model's window, where the server states it.
_OVERFLOWS = (
    r"exceed the configured limit of (\d+)",
    r"prompt is too long: \d+ tokens > (\d+)",
    r"exceed context limit: \d+ \+ \d+ > (\d+)",
    r"exceeds the maximum number of tokens allowed \((\d+)",
    r"maximum context length is (?:only )?(\d+)",
    r"too large for model with (\d+) maximum",
    r"exceeds the available context size \((\d+)",
    r"context length of only (\d+)",
    r"n_keep\W+\d+\W* >= n_ctx\W+(\d+)",
    r"input length \d+ exceeds context length (\d+)",
    r"request too large .{0,200}?limit (\d+)",  # Over a whole minute's allowance, so waiting is no use.
    r"context_length_exceeded|exceed_context_size_error|request_too_large|prompt (?:is )?too long"
    r"|exceeds the (?:context window|available context size)|reduce the length of the messages"
    r"|(?:greater|longer) than the context length|context size has been exceeded",
)


class Failure(Exception):
    """A request that got no whole answer. `said` is in the server's words, and `codes` its labels."""

    def __init__(
        self, status: int, said: str, codes: str = "", headers: Mapping[str, str] | None = None
    ) -> None:
        super().__init__(said)
        self.status, self.said, self.codes, self.headers = status, said, codes, headers or {}

    @classmethod
    def from_body(cls, status: int, body: bytes, headers: Mapping[str, str]) -> Failure:
        try:
            error = msgspec.json.decode(body)
        except ValueError, RecursionError:
            error = "" if body.lstrip().startswith(b"<") else body.decode(errors="replace")
        return cls.from_error(error, status, headers)

    @classmethod
    def from_error(
        cls, error: Any, status: int | None = None, headers: Mapping[str, str] | None = None
    ) -> Failure:
        """Read any provider's error object. One sent inside a stream has no status but its own."""
        if isinstance(error, list) and error:
            error = error[0]
        if isinstance(error, dict) and error.get("error"):
            error = error["error"]
        if not isinstance(error, dict):
            error = {"message": error}
        said = str(error.get("message") or error.get("detail") or "")
        if isinstance(upstream := error.get("metadata"), dict):  # OpenRouter keeps the real cause here.
            said += f" {upstream.get('raw', '')}"
        if isinstance(window := error.get("n_ctx"), int):
            said += f" (The maximum context length is {window} tokens.)"
        codes = " ".join(str(error[key]) for key in ("type", "code", "param", "details") if error.get(key))
        return cls(status or _own_status(error), said.strip(), codes, headers)

    def says(self, pattern: str) -> re.Match[str] | None:
        return re.search(pattern, f"{self.codes[:500]} {self.said[:2000]}", re.IGNORECASE)

    def quoted(self, server: Server) -> str:
        """The server's words as one short line, without the key, which some servers repeat."""
        said = self.said.replace(server.key, "[key]") if len(server.key) > 3 else self.said
        line = "".join(filter(str.isprintable, " ".join(said[:400].split())))
        return line.rstrip(".") or f"status {self.status}"

    @property
    def empty_wallet(self) -> bool:
        return self.status == 402 or bool(self.says(_EMPTY_WALLET))

    @property
    def overflow(self) -> bool:
        return self.status == 413 or any(map(self.says, _OVERFLOWS))

    @property
    def window(self) -> int | None:
        found = next(filter(None, map(self.says, _OVERFLOWS)), None)
        return int(found[1]) if found and found.lastindex else None


def _own_status(error: dict[str, Any]) -> int:
    for code in map(str, (error.get("status_code"), error.get("code"))):
        if re.fullmatch(r"[45]\d\d", code):
            return int(code)
    kinds = (str(error.get(key)).partition("_")[0] for key in ("type", "code"))
    return next((_STATUS_OF_KIND[kind] for kind in kinds if kind in _STATUS_OF_KIND), 500)


def explain(failure: Failure, server: Server, name: str = "") -> ModelError:
    """Name the cause and the remedy. `name` is the model that was asked for, if one was."""
    who = f"{server.name}:{name}" if name else server.name
    said = failure.quoted(server)
    if failure.overflow:
        return ContextOverflow(f"The prompt is too long for {who}: {said}.", failure.window)
    return ModelError(
        _about_the_connection(failure, server, said)
        or _about_the_account(failure, server, said)
        or (name and _about_the_model(failure, server, name, said))
        or f"{who} refused the request: {said}."
    )


def _about_the_connection(failure: Failure, server: Server, said: str) -> str | None:
    where = f"{server.name} at {server.address}"
    if failure.status == UNREACHABLE:
        older = " (older builds listen on port 8080)" if server.name == "llamacpp" else ""
        return (
            f"Cannot connect to {where}: {said}. "
            f"Check that the server is running and reachable, or set {server.address_setting}{older}."
        )
    if failure.status == BROKEN:
        return f"The reply from {where} was cut off: {said}. Try again."
    if failure.status == UNUSABLE:
        return f"Cannot use {where}: {said}. Check {server.address_setting}."
    if 300 <= failure.status < 400:
        return f"{where} redirects elsewhere, and keys never follow. Correct {server.address_setting}."
    if failure.status >= 500:
        return f"{where} failed ({failure.status}): {said}. Try again later, or use another --model."
    return None


def _about_the_account(failure: Failure, server: Server, said: str) -> str | None:
    if failure.empty_wallet:
        return (
            f"Your {server.name} account is out of credit or over its spending limit. "
            f"Add credit, or chat for free with --model {LOCAL_DEFAULT}."
        )
    if failure.status == 401 or failure.says(_WRONG_KEY):  # Not quoted, as it often shows part of the key.
        if server.key:
            return f"{server.name} rejected the API key in {server.key_variable}. Set it to a valid key."
        remedy = server.key_variable or f"key_variable under [endpoints.{server.name}] in your settings"
        return f"{server.name} needs a key. Set {remedy}."
    if failure.status == 403:
        return f"{server.name} denied access: {said}. Check what your API key is allowed to use."
    if failure.status == 429:
        return f"{server.name} is limiting requests (429): {said}. Try again later, or lower --context."
    return None


def _about_the_model(failure: Failure, server: Server, name: str, said: str) -> str | None:
    missing = failure.status in (404, 410) or failure.says(_UNKNOWN_MODEL)
    listing = f"`zadan models {server.name}` lists those that it has"
    if failure.says(_CANNOT_CHAT):
        return f"{name} can't chat; it may be an embedding model. Choose another: {listing}."
    if (missing and successor(name)) or (failure.says(_RETIRED) and failure.says("model")):
        return retired(server, name)
    if missing and server.is_ollama:
        return f"Ollama has no model called {name!r}. Fetch it with `ollama pull {name}`."
    if missing and failure.says("model|deployment"):
        return f"{server.name} has no model called {name!r} ({said}); {listing}."
    if missing:
        return f"{server.address} has no model API ({said}). Check {server.address_setting}; most end in /v1."
    return None


def successor(name: str) -> str | None:
    """Give the model to use instead of one that its maker has shut down."""
    first_generations = r"((text|code)-)?(davinci|curie|babbage|ada)(-00\d)?|gpt-3\.?5-turbo.*"
    if re.fullmatch(first_generations + r"|gpt-4(-(\d{4}|32k).*)?|gpt-5(-mini|-nano)?(-2025.*)?", name):
        return "gpt-6-luna"
    return "claude-haiku-5-5" if re.match(r"claude-(instant|[123])", name) else None


def retired(server: Server, name: str) -> str:
    model = successor(name)
    instead = f"{server.name}:{model}" if model else f"one from `zadan models {server.name}`"
    return f"{name} is retired. Use {instead} instead."


def wrong_kind(name: str) -> str | None:
    """Say what a model is, where its name shows that it cannot chat."""
    kinds = {
        r"embed(?!ded)|(^|/)(bge-|all-minilm)": "an embedding model",
        r"(^|/)(whisper|tts)-|-(tts|transcribe)\b": "a speech model",
        r"(^|/)(dall-e|gpt-image|imagen)-": "an image model",
        r"(omni|text|mistral)-moderation": "a moderation model",
    }
    return next((kind for pattern, kind in kinds.items() if re.search(pattern, name.lower())), None)
