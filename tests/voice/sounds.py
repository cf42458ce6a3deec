"""Made-up recordings, and a stand-in for a speech service."""

import math
import struct

from aiohttp import web

from tests.support.server import ModelServer, Received
from zadan.speech.audio import wav


def tone(seconds=0.2, loudness=8000, rate=8000):
    cycle = b"".join(struct.pack("<h", int(loudness * math.sin(step * math.tau / 20))) for step in range(20))
    return wav(cycle * int(seconds * rate / 20), rate)


class SpeechService(ModelServer):
    """Chats from its script, and also answers OpenAI's two audio routes."""

    heard = "안녕하세요"
    seconds = 0.05
    refusal = None

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.transcriptions, self.speeches = [], []

    async def _answer(self, request):
        if "/audio/" in request.path and self.refusal:
            return await self.refusal.send(request)
        if request.path == "/v1/audio/transcriptions":
            form = dict(await request.post())
            with form["file"].file as file:
                form |= {"name": form["file"].filename, "file": file.read()}
            self.transcriptions.append(Received(request.path, request.headers, form))
            return web.json_response({"text": self.heard})
        if request.path == "/v1/audio/speech":
            self.speeches.append(await request.json())
            return web.Response(body=tone(self.seconds), content_type="audio/wav")
        return await super()._answer(request)
