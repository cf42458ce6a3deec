"""OpenAI's `/audio/transcriptions` and `/audio/speech`, at any server that has them."""

import aiohttp
import msgspec

from zadan.models import transport
from zadan.models.explaining import explain
from zadan.models.failures import Failure
from zadan.models.servers import Server
from zadan.values.errors import ModelError


class _Transcription(msgspec.Struct):
    text: str


async def transcribe(server: Server, model: str, recording: bytes, kind: str, language: str | None) -> str:
    form = aiohttp.FormData({"model": model} | ({"language": language} if language else {}))
    form.add_field("file", recording, filename=f"speech.{kind}", content_type=f"audio/{kind}")
    body = form()
    answer = await _post(server, "/audio/transcriptions", await body.as_bytes(), body.content_type)
    try:
        return msgspec.json.decode(answer, type=_Transcription).text
    except ValueError, RecursionError:
        raise ModelError(f"{server.name} sent no transcription. Check {server.address_setting}.") from None


async def speak(server: Server, model: str, text: str, voice: str) -> bytes:
    request = {"model": model, "input": text, "voice": voice, "response_format": "wav"}
    answer = await _post(server, "/audio/speech", msgspec.json.encode(request), "application/json")
    if not answer.startswith(b"RIFF"):
        raise ModelError(f"{server.name} sent no WAV file. Check {server.address_setting}.")
    return answer


async def _post(server: Server, path: str, body: bytes, media_type: str) -> bytes:
    try:
        return await transport.post(server, path, body, media_type)
    except Failure as failure:
        is_general = failure.status < 400 or failure.status in (401, 403)
        if is_general:  # The rest of `explain` advises on chat models.
            raise explain(failure, server) from None
        raise ModelError(
            f"{server.name} refused {path} ({failure.status}): {failure.quoted(server)}. "
            "Check [speech] in your settings, or try again later."
        ) from None
