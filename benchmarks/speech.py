"""How well and how fast dictation hears: `python -m benchmarks.speech [MODEL ...]`.

English lines are said by the local voices in turn, and each is written down by the recogniser that the
page uses, told the language. Errors are the edit distance over words, or over characters for Japanese and
Korean, without case or punctuation. Those two are said by espeak-ng if it is installed. That is a rough
check only: its voice is far from a person's, and it reads only kana, so Whisper's Japanese is compared
with the usual spelling. The real-time factor is wall time over the length of the sound, after a warm-up.
Whisper works on 30 seconds at a time, so lines as short as these are its worst case.
"""

import asyncio
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Sequence

from msgspec.structs import replace

from zadan import InvalidInput, speech
from zadan.settings import load_settings
from zadan.speech.decoding import RATE, decode
from zadan.speech.voices import LOCAL
from zadan.values.settings import Settings
from zadan.values.speech import SpeechSettings

ENGLISH = (
    "I would like a table by the window, please.",
    "How much is a ticket to the airport?",
    "My sister has been learning the violin since last spring.",
    "Could you say that again a little more slowly?",
    "We missed the last train, so we walked home in the rain.",
    "I have a reservation under the name of Johnson.",
    "What do you usually cook when your friends come over?",
    "The museum was closed, but the garden behind it was beautiful.",
    "I think I left my umbrella at the library yesterday.",
    "She asked whether the meeting could be moved to Thursday.",
    "Is there anything on the menu without meat or fish?",
    "If I had more time, I would travel around the country.",
)
JAPANESE = {
    "今日はいい天気ですね": "きょうわ いい てんき ですね",
    "駅はどこですか": "えきわ どこ ですか",
    "ありがとうございます": "ありがとう ございます",
    "私は学生です": "わたしわ がくせい です",
}
KOREAN = ("오늘 날씨가 좋네요", "화장실이 어디예요", "만나서 반갑습니다", "저는 학생입니다")

Clip = tuple[str, bytes]


def distance(said: Sequence[str], heard: Sequence[str]) -> int:
    row = list(range(len(heard) + 1))
    for line, wanted in enumerate(said, 1):
        above, row = row, [line]
        for column, got in enumerate(heard):
            row.append(min(above[column] + (wanted != got), above[column + 1] + 1, row[-1] + 1))
    return row[-1]


def units(text: str, language: str) -> list[str]:
    return re.findall(r"[\w']+" if language == "en" else r"\w", text.lower())


def seconds(clips: list[Clip]) -> float:
    return sum(len(decode(sound)) for _, sound in clips) / RATE


def espeak(text: str, language: str) -> bytes:
    return subprocess.check_output(["espeak-ng", "-v", language, "-s", "130", "--stdout", text])


def quietly(notice: object) -> None:
    pass


async def say_english(settings: Settings) -> list[Clip]:
    voices = LOCAL["en"]
    for voice in voices:
        await speech.speak("Hello.", voice, settings, quietly)
    start = time.perf_counter()
    clips = [
        (text, await speech.speak(text, voices[number % len(voices)], settings, quietly))
        for number, text in enumerate(ENGLISH)
    ]
    print(f"Speaking, real-time factor: {(time.perf_counter() - start) / seconds(clips):.2f}")
    return clips


async def hear(sound: bytes, language: str, settings: Settings) -> str:
    try:
        return await speech.transcribe(sound, language, settings, quietly)
    except InvalidInput:
        return ""


async def measure(clips: list[Clip], language: str, settings: Settings) -> str:
    start, errors = time.perf_counter(), 0
    for text, sound in clips:
        errors += distance(units(text, language), units(await hear(sound, language, settings), language))
    taken, total = time.perf_counter() - start, sum(len(units(text, language)) for text, _ in clips)
    speed = f"{taken / seconds(clips):>11.2f}{taken / len(clips):>10.1f}"
    return f"{errors:>4}/{total:<4}{errors / total:>7.1%}{speed}"


async def main(models: list[str]) -> None:
    settings = replace(load_settings(), speech=SpeechSettings())
    sets = {"en": await say_english(settings)}
    if shutil.which("espeak-ng"):
        sets["ja"] = [(text, espeak(kana, "ja")) for text, kana in JAPANESE.items()]
        sets["ko"] = [(text, espeak(text, "ko")) for text in KOREAN]
    print(f"{'model':<28}{'language':<12}{'errors':>9}{'rate':>7}{'real time':>11}{'s a line':>10}")
    for model in models:
        settings = replace(settings, speech=SpeechSettings(transcribe=model))
        await hear(sets["en"][0][1], "en", settings)
        for language, clips in sets.items():
            label = language if language == "en" else f"{language} (rough)"
            print(f"{model:<28}{label:<12}{await measure(clips, language, settings)}", flush=True)


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1:] or ["local:openai/whisper-tiny", "local:default"]))
