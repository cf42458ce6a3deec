"""What servers publish about their models."""

from contextlib import suppress
from typing import Any
from urllib.parse import quote

from msgspec import Struct

from zadan.models.explaining import explain, wrong_kind
from zadan.models.failures import UNUSABLE, Failure
from zadan.models.servers import Server
from zadan.models.transport import get_json

HOSTED_PATIENCE = 0.5
LOCAL_PATIENCE = 3  # Longer, as these windows are small and some overflow in silence.

_WINDOW_FIELDS = ("context_length", "context_window", "max_context_length", "max_model_len")
_ODD_SHAPE = (LookupError, TypeError, AttributeError)


class Facts(Struct, frozen=True):
    window: int | None = None
    blind: bool = False
    not_loaded: bool = False


async def model_names(server: Server) -> list[str]:
    server.check()
    url = server.url("/models?limit=1000" if server.api == "anthropic" else "/models")
    try:
        listing = await get_json(server, url, server.headers())
        names = {entry["id"].removeprefix("models/") for entry in listing["data"] or ()}
    except Failure as failure:
        raise explain(failure, server) from None
    except _ODD_SHAPE:
        raise explain(Failure(UNUSABLE, "its answer is not a list of models"), server) from None
    return sorted(name for name in names if not wrong_kind(name))


def patience(server: Server, known_window: int | None) -> float | None:
    """Say how many seconds a first reply may wait for `look_up`, or None if there is nothing to ask."""
    if server.window:
        return None
    if server.is_ollama or server.name in ("lmstudio", "llamacpp", "vllm"):
        return LOCAL_PATIENCE
    if server.name in ("openai", "azure", "deepseek"):
        return None
    return 0 if known_window else HOSTED_PATIENCE


async def look_up(server: Server, name: str) -> Facts:
    """Find what can be found. A server that won't tell is no reason not to chat."""
    readers = {"anthropic": _anthropic, "gemini": _gemini, "lmstudio": _lmstudio, "llamacpp": _llamacpp}
    reader = _ollama if server.is_ollama else readers.get(server.name, _listed)
    with suppress(Failure, *_ODD_SHAPE):
        return await reader(server, name)
    return Facts()


async def _get(server: Server, path: str, beside: str = "") -> Any:
    return await get_json(server, server.url(path, beside=beside), server.headers())


def _facts(window: object, sees: object = None) -> Facts:
    return Facts(window if isinstance(window, int) and window > 0 else None, blind=sees is False)


async def _listed(server: Server, name: str) -> Facts:
    entry = {entry["id"]: entry for entry in (await _get(server, "/models"))["data"]}[name]
    inputs = (entry.get("architecture") or {}).get("input_modalities")
    window = next(filter(None, map(entry.get, _WINDOW_FIELDS)), None)
    return _facts(window, inputs and "image" in inputs)


async def _anthropic(server: Server, name: str) -> Facts:
    return _facts((await _get(server, f"/models/{quote(name, safe='')}"))["max_input_tokens"])


async def _gemini(server: Server, name: str) -> Facts:
    url = server.url(f"/models/{quote(name.removeprefix('models/'), safe='')}", beside="/openai")
    return _facts((await get_json(server, url, {"x-goog-api-key": server.key}))["inputTokenLimit"])


async def _ollama(server: Server, name: str) -> Facts:
    for model in (await _get(server, "/api/ps", beside="/v1"))["models"]:
        if model["name"].lower() in (name.lower(), f"{name.lower()}:latest"):
            return _facts(model["context_length"])
    return Facts(not_loaded=True)


async def _lmstudio(server: Server, name: str) -> Facts:
    for model in (await _get(server, "/api/v1/models", beside="/v1"))["models"]:
        for instance in model["loaded_instances"]:
            if name in (model.get("key"), instance.get("id")):
                sees = (model.get("capabilities") or {}).get("vision")
                return _facts(instance["config"]["context_length"], sees)
    return Facts(not_loaded=True)


async def _llamacpp(server: Server, name: str) -> Facts:
    props = await _get(server, "/props", beside="/v1")
    return _facts(props["default_generation_settings"]["n_ctx"], props.get("modalities", {}).get("vision"))
