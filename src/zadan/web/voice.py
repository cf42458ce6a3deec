"""Dictation, and replies read aloud."""

import asyncio
from collections.abc import AsyncIterator
from typing import Annotated

import msgspec
from msgspec import Meta, Struct
from sse_starlette import EventSourceResponse
from starlette.requests import Request
from starlette.responses import Response

from zadan import speech
from zadan.decisions.sharing import seen_event
from zadan.decisions.spoken import LONGEST, Sentences, sentences
from zadan.engine import acting
from zadan.engine.state import RoomState
from zadan.features import branches, voice
from zadan.values import events
from zadan.values.errors import InvalidInput, ZadanError
from zadan.values.speech import MAX_AUDIO_BYTES, MAX_AUDIO_SECONDS, Utterance
from zadan.web.api.stream import PING_SECONDS, STUCK_SECONDS
from zadan.web.endpoint import Endpoint, read_chunks
from zadan.web.registry import OpenRoom


class Dictation(Struct):
    language: str | None
    max_seconds: int = MAX_AUDIO_SECONDS


class Transcription(Struct):
    text: str


class Sentence(Struct):
    text: Annotated[str, Meta(min_length=1, max_length=LONGEST)]
    language: str
    voice: str


async def check_dictation(room: OpenRoom) -> Dictation:
    """Learn what dictation listens for, or why it can't work."""
    voice.require_grant()
    speech.check_recogniser(room.state.settings)
    return Dictation(voice.room_language(room.state.setup))


async def transcribe(request: Request, room: OpenRoom) -> Transcription:
    """Write down a recording. Nothing is said to the room."""
    recording = b"".join([chunk async for chunk in read_chunks(request, MAX_AUDIO_BYTES)])
    return Transcription(await voice.transcribe(room.room, recording))


async def list_utterances(room: OpenRoom, message: int) -> list[Utterance]:
    """List the sentences of a message as they are said aloud."""
    state, line = room.state, await branches.message(room.room, message)
    return await asyncio.to_thread(
        lambda: [voice.utterance(state, line.author_id, each) for each in sentences(line.text)]
    )


async def follow_utterances(room: OpenRoom) -> Response:
    """Get each sentence of new replies as soon as it is finished. A null means: stop speaking."""
    return EventSourceResponse(_frames(room), ping=PING_SECONDS, send_timeout=STUCK_SECONDS)


async def speak(room: OpenRoom, body: Sentence) -> Response:
    """Turn an utterance into sound."""
    voice.require_grant()
    state = room.state
    wanted = [*(character.voice for character in state.setup.cast.characters), None]
    if body.voice not in speech.voices_for(body.language, wanted, state.settings):
        raise InvalidInput(f"Nobody here has the voice {body.voice[:60]!r}. Use an utterance's own.")
    await acting.spend_on(body.text)
    sound = await speech.speak(body.text, body.voice, state.settings, state.publish)
    return Response(sound, media_type="audio/wav")


async def _frames(room: OpenRoom) -> AsyncIterator[bytes]:
    narrator = _Narrator(room.state)
    with room.feed.reading("") as reader:
        yield b"retry: 1000\n\n"
        while not room.feed.has_ended:
            reader.is_stale = False  # What was missed is not worth saying late.
            for event in filter(None, (seen_event(room.seat, each) for each in reader.take())):
                for utterance in narrator.hear(event):
                    yield b"data: %s\n\n" % msgspec.json.encode(utterance)
            await reader.wait()


class _Narrator:
    def __init__(self, state: RoomState) -> None:
        self._state = state
        self._author: str | None = None  # None unless it has heard this reply from its start.
        self._sentences = Sentences()

    def hear(self, event: events.Event) -> list[Utterance | None]:
        match event:
            case events.MessageAdded():
                return [None]
            case events.MessageStarted():
                self._author, self._sentences = event.message.author_id, Sentences()
            case events.TextDelta():
                return self._say(self._sentences.feed(event.text))
            case events.TextReplaced():
                self._sentences = Sentences()
                self._sentences.feed(event.text)  # What stands of the reply has had its turn.
                return [None]
            case events.MessageFinished():
                return (
                    [None] if event.message.status == "interrupted" else self._say(self._sentences.finish())
                )
        return []

    def _say(self, said: list[str]) -> list[Utterance | None]:
        try:
            return [voice.utterance(self._state, self._author, each) for each in said if self._author]
        except ZadanError as error:  # Such as a missing key, which a stream has no status for.
            self._author = None
            self._state.publish(events.Notice(str(error), "error"))
            return []


_ROOM = "/api/rooms/{room}"

routes = [
    Endpoint("GET", f"{_ROOM}/dictation", check_dictation),
    Endpoint("POST", f"{_ROOM}/dictation", transcribe, limit=MAX_AUDIO_BYTES, takes="audio/*"),
    Endpoint("GET", f"{_ROOM}/messages/{{message}}/utterances", list_utterances),
    Endpoint("GET", f"{_ROOM}/utterances", follow_utterances, gives=("text/event-stream", Utterance | None)),
    Endpoint("POST", f"{_ROOM}/speech", speak, gives=("audio/wav", None)),
]
