"""The terms to look up for a question, each weighed by how surely it is part of the topic."""

import re
import unicodedata
from collections.abc import Iterator

from zadan.decisions.terms import HANGUL, KANJI, STOP_WORDS, fold, opening, pairs, runs, stems, words

Cue = tuple[str, float]

# Words of asking and of small talk, which say nothing about the topic.
_ASKING = """
    remember recall remind forget forgot tell told say said mention mentioned talk talked discuss discussed
    know think earlier ago kind type sort likely might many much ever ok okay oh wow hey hi hello lol yeah yes
    please thanks thank really anything something everything anyone everyone thing things else going today
    lately well right sure good great nice cool awesome whats wheres whos hows u ur ya btw anyway way
    happen happened
"""
_IDLE = STOP_WORDS | frozenset(_ASKING.split())
_IDIOMS = ((r"\bfor a living\b", "job"), (r"\bwhere (?:am|are|is) (?:\w+ )?from\b", "hometown"))
_IDLE_JAPANESE = (
    r"(?:[覚憶]え|おぼえ|教え|おしえ|知っ)て(?:い?る|い?ます|ない|くれる|ください)?|思い出[せし]|忘れ(?:た|ちゃった)"
    r"|(?:って|と)?(?:言|い)って?い?(?:た|ました)|(?:って|と)?話し(?:て?た|ました)|もう[一1][度回]|この前|(?<![\u3400-\u9fff])前に|さっき"
    r"|[私僕俺](?:たち)?[のはがもに]?|わたし[のはが]?|うちの|あなた[のはが]?|みんな|さん|ちゃん|元気|調子|今日|最近|本当|ほんと|大丈夫"
    r"|何|なん|なに|どこ|いつ|誰|だれ|どれ|どの|どんな|どっち|どう(?:して)?|なぜ|いくつ|いくら|そう|これ|それ|あれ|その|あの"
    r"|だった|でした|ました|です|ます|だ?っけ|かな|かしら|って|して|てい?[るた]|ある|いる|ところで|いえば|ねえ|こと|から|について|こんにちは|こんばんは"
)
_PARTICLES = "のはがをにでともかねよだ"
_IDLE_KOREAN = (
    r"(?:뭐|뭔|뭘|무슨|무엇|어디|언제|누구|누가|몇|얼마|어느|어떤|어떻|어때|기억|말했|말한|말해|얘기|알려|그랬|까먹|잊어|잊었|했|있었"
    r"|안녕|오늘|요즘|지내|지냈|괜찮|진짜|정말|혹시|그런데|근데|저번|지난번|예전|아까|다시|우리|저희|여러분|다들|생각).*"
    r"|[내제나저너네니][가는의도]?|난|넌|왜|좀|그|거|게|건|것|잘|안|해|해요|줘|줄래|나요|알아|전에|있어|있지|맞지|그래|한|씨"
)
_PARTICLE = (
    r"(?:이?(?:었|였|라고|야|에요|예요|랑|더라).*|에서?는?|한테|에게|으?로|까지|부터|[은는이가을를의도와과])$"
)
_ENDING = r"(?:[한했하해][다는고던더지어요냐].*|[했하한해]|는?다고.*|[었았].*|[지어아니나더던는을][라요지]?)$"


def cues(sentence: str) -> dict[str, float]:
    """Weigh the terms of a plain sentence."""
    for idiom, topic in _IDIOMS:
        sentence = re.sub(idiom, topic, sentence)
    found: list[Cue] = [(stem, 1) for stem in stems(word for word in words(sentence) if word not in _IDLE)]
    if runs(sentence):
        found += _japanese(re.sub(_IDLE_JAPANESE, " ", sentence))
        for word in re.findall(f"[{HANGUL}]+", sentence):
            found += [] if re.fullmatch(_IDLE_KOREAN, word) else _korean(word)
    return dict(sorted(found, key=lambda cue: cue[1]))  # A term found twice keeps its greater weight.


def _japanese(sentence: str) -> Iterator[Cue]:
    """Take a change of script for the end of a word. Hiragana is mostly grammar, and counts for less."""
    for kanji, kana in re.findall(f"([{KANJI}]+)([ぁ-ゖ]?)", sentence):
        yield from _pieces(kanji, 0.8)
        yield from ((character, 1 if len(kanji) == 1 else 0.25) for character in kanji)
        yield from _pieces(kanji[-1] + kana, 0.3)
    for katakana in re.findall("[ァ-ヺ][ァ-ヺー]+", sentence):
        yield from _pieces(fold(katakana), 1)
    for hiragana in re.findall("[ぁ-ゖ]+", sentence):
        yield from _pieces(hiragana.strip(_PARTICLES), 0.5)
        yield from _pieces(hiragana, 0.25)


def _korean(word: str) -> Iterator[Cue]:
    """Weigh a word's stem above its tail, which is probably a particle or an ending."""
    noun, verb = (word[0] + re.sub(tail, "", word[1:]) for tail in (_PARTICLE, _ENDING))
    stem = min(noun, verb, key=len)
    yield from _pieces(stem, 1)
    yield from _pieces(word[len(stem) - 1 : len(stem) + 1], 0.4)
    yield opening(stem), 0.7 if len(stem) == 1 else 0.3
    if len(stem) == 1:
        yield stem, 0.5
    if verb != word:
        for syllable in _inflected(verb[-1]):
            yield verb[-2] + syllable if len(verb) > 1 else opening(syllable), 0.4


def _inflected(syllable: str) -> set[str]:
    """Return the shapes that the last syllable of a verb's stem takes: 사, 산, 살 and 샀."""
    bare = unicodedata.normalize("NFD", syllable)[:2]
    return {unicodedata.normalize("NFC", bare + final) for final in ("", "\u11ab", "\u11af", "\u11bb")}


def _pieces(word: str, weight: float) -> list[Cue]:
    """Share a weight among a word's pairs of characters, so that a long word does not drown a short one."""
    return [(pair, weight / (len(word) - 1) ** 0.6) for pair in pairs(word)]
