"""Putting a failure, or a model that can't chat, to the user: the cause and the remedy."""

import re

from zadan.models.failures import BROKEN, UNREACHABLE, UNUSABLE, Failure
from zadan.models.servers import LOCAL_DEFAULT, Server
from zadan.values.errors import ContextOverflow, ModelError

_WRONG_KEY = r"api[ _]key[ _](not valid|invalid)|(invalid|incorrect)[ _]api[ _]key|pass a valid api key"
_CANNOT_CHAT = r"not a chat model|does not support (chat|generate|completion)"
_RETIRED = r"deprecated|decommissioned|retired|shut down|no longer (available|supported)"
_UNKNOWN_MODEL = r"model_not_found|invalid[ _]model|not a valid model|model not exist|unknown model"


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
        or _about_the_address(failure, server, said)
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
    return None


def _about_the_address(failure: Failure, server: Server, said: str) -> str | None:
    if failure.status in (404, 410):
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
