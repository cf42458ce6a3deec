"""Dictating to a room, and hearing its characters."""

import asyncio
import os
from pathlib import Path

from zadan import speech
from zadan.decisions.languages import language_name
from zadan.decisions.practice.languages import find_language
from zadan.decisions.spoken import language_of, sentences
from zadan.engine import acting
from zadan.engine.room import AsyncRoom
from zadan.engine.state import RoomState
from zadan.features.presence import setup_of
from zadan.files import read_bytes
from zadan.speech.audio import joined
from zadan.speech.voices import piper_language
from zadan.values.accounts import VOICE
from zadan.values.errors import Forbidden, InvalidInput, ModelError
from zadan.values.messages import Message
from zadan.values.room import Setup
from zadan.values.speech import MAX_AUDIO_BYTES, Utterance


async def transcribe(room: AsyncRoom, audio: bytes | str | os.PathLike[str]) -> str:
    """Write down a recording, given as a file's bytes or its path. Nothing is said to the room."""
    language, state = room_language(await setup_of(room)), await room.state()
    require_grant()
    if not isinstance(audio, bytes):
        audio = await asyncio.to_thread(read_bytes, Path(audio), MAX_AUDIO_BYTES)
    text = await speech.transcribe(audio, language, state.settings, state.publish)
    await acting.spend_on(text)
    return text


async def speak(room: AsyncRoom, message: Message) -> bytes:
    """Give a WAV file of the message's spoken words, in its author's voice."""
    require_grant()
    state = await room.state()
    await state.refresh()
    text = " ".join(said := await asyncio.to_thread(sentences, message.text))
    if not said:
        raise InvalidInput("That message has no words to say aloud. Choose another.")
    whole = utterance(state, message.author_id, text)  # One file has one sample rate, and so one voice.
    if not whole.voice:
        raise ModelError(_no_voice(state, whole.language))
    return joined([await speech.speak(each, whole.voice, state.settings, state.publish) for each in said])


def utterance(state: RoomState, author_id: str, sentence: str) -> Utterance:
    """Choose the language and the voice. Anyone outside the cast, such as the person, shares a last seat."""
    characters = state.setup.cast.characters
    seat = next((seat for seat, each in enumerate(characters) if each.id == author_id), len(characters))
    wanted = [*(character.voice for character in characters), None]
    language = language_of(sentence, room_language(state.setup) or piper_language(wanted[seat]))
    voice = speech.voices_for(language, wanted, state.settings)[seat] if acting.is_granted(VOICE) else None
    return Utterance(text=sentence, language=language, voice=voice, seat=seat, wanted=wanted[seat])


def require_grant() -> None:
    if not acting.is_granted(VOICE):
        raise Forbidden("This server's speech models are its owner's. Ask them to grant you voice.")
    acting.require_tokens()


def room_language(setup: Setup) -> str | None:
    return setup.practice.language if setup.practice else find_language(setup.cast.language or "")


def _no_voice(state: RoomState, language: str) -> str:
    if state.settings.speech.speak == "browser":
        return 'Only the page can speak while speak = "browser". Change it under [speech] in your settings.'
    if not speech.has_extra():
        return f"Speaking {speech.NEEDS_EXTRA}"
    name = language_name(language)
    return f"There is no local voice for {name}. Name one, or a service, under [speech] in your settings."
