"""What went wrong with a request, read from whatever the server sent."""

import re
from collections.abc import Mapping
from typing import Any

import msgspec

from zadan.models.servers import Server

UNREACHABLE, BROKEN, UNUSABLE = -1, -2, -3  # Statuses for failures that have none in HTTP.

_STATUS_OF_KIND = {"invalid": 400, "authentication": 401, "billing": 402, "permission": 403, "rate": 429}
_EMPTY_WALLET = (
    r"insufficient_quota|credit.balance|(spend|usage)_limit_(exceeded|reached)|billing_error"
    r"|insufficient (balance|credits)"
)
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
