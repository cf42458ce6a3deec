"""How much a line wants from the past, judged from its wording alone.

Patterns stay strings until a line needs them, so that importing this costs nothing.
"""

import re
from collections.abc import Collection, Iterable, Sequence
from enum import IntEnum

from zadan.decisions.terms import plain, runs

MOST_TOKENS = 2400
READ = 500  # Characters read at each end of a long line: a question comes before or after a paste.


class Need(IntEnum):
    NONE = 0
    PASSING = 1  # A question that keeps the talk going: "Nice! What's your dog called?"
    PLAIN = 2  # A question of fact, which the chat may or may not have settled: "Where is the key?"
    OUTRIGHT = 3  # A question about what was said, or about a participant: "What's my dog's name?"


_LOOKS_BACK = (
    r"\b(?:(?:you|anyone|anybody) (?:still |even |happen to )?(?:remember|recall)\b(?! to\b)|remind me(?! to\b)"
    r"|(?:tell|give|show) me\b.{0,60}\bagain|i (?:forg[eo]t|(?:can.?t|don.?t) (?:remember|recall))(?! to\b))"
    r"|^(?:remember|recall) (?:wh|how|my|our|that time|the)"
)
_LOOKS_BACK_UNSPACED = (
    r"っけ|[覚憶]えて|おぼえて|思い出[せし]|忘れ(?:た|ち|て)|もう[一1][度回]|(?:前に|この前|さっき).{0,20}(?:言|話)"
    r"|더라\?|(?:뭐|어디|언제|누구|몇|무슨).{0,20}더라|기억|생각 ?(?:이 )?(?:안 ?)?나|까먹|잊어|잊었|다시 .{0,8}(?:말|알려)"
)
_REPORTS = (
    r"\b(?:sa(?:y|id)|t(?:ell|old) (?:you|me|us)|mention\w*|talk\w* about|discuss\w*|earlier|last time)\b"
)
_PAST = r"\b(?:did|didn|was|were|have|had|said|told|mentioned)\b"
_LEAD_IN = r"\b(?:(?:do|can|could|would|will) you (?:please |happen to )?(?:know|tell me|tell us)|any idea)\b"
_OPENS_A_QUESTION = (
    r"^(?:(?:so|and|but|ok|okay|hey|hi|wait|um|well|now|please|btw|anyway)\W+)*"
    r"(?:(?:(?:in|on|at|for|to|from|with) )?(?:what(?! an? )|when|where|who|whose|which|why|how)s?\b(?!.*!)"
    r"|(?:do|does|did|is|are|am|was|were|have|has|can|could|would) (?:i|we|you|my|our|he|she|they|the)\b"
    r"|(?:tell (?:me|us)|list|name|describe|summari[sz]e|recap|repeat|i wonder)\b)"
)
_ASKS_UNSPACED = (
    r"何(?![でかも度])|なん(?:だ|です|て(?:い|言)|[。 ]*$)|なに(?![かも])|(?:どこ|いつ|誰|だれ|いくつ|いくら)(?!で?も|か[^らな])"
    r"|どれ|どの|どんな|どっち|どちら|なぜ|どうして|教えて|おしえて|(?:か|かな|かしら|知ってる|わかる|分かる|は)[。 ]*$"
    r"|뭐(?!든)|뭔|뭘|무슨|무엇|어디(?!든)|언제(?![나든])|누[구가굴군](?![나든])|몇|얼마|어느|어떤|어떻게|왜"
    r"|알려 ?[줘주]|말해 ?[줘주봐]|(?:나요|까요?|[았었였했]니|[았었였했]나|냐|는지|맞지|알아)[. ]*$"
)
_LOOKS_AHEAD = r"\b(?:should|shall|wanna|(?:how|what) about|(?:can|could|may|might) (?:i|we)|how (?:do|would) (?:i|we))\b"
_LOOKS_AHEAD_UNSPACED = r"どう(?:思|かな|です|\?|し[よた])|ませんか|ましょう|[よこおろ]うか|ない\?|어때|어떠|[할갈볼을]까|[할갈볼을]래"
_I = r"\b(?:i|my|mine|we|our)\b"
_I_UNSPACED = (
    r"[私僕俺]|わたし|あたし|ぼく|うちの|\b(?:내|내가|나|나는|난|나의|제|제가|저는|저의|저희|우리)\b"
)
_YOU = r"\b(?:you|your|yours|u|ur|ya)\b"
_YOU_UNSPACED = r"あなた|きみ|お前|\b(?:君|너|너는|넌|너의|네가|니가|당신)\b"


def calls_for_recall(text: str, names: Sequence[str]) -> bool:
    """Tell whether a line is worth a look through the old messages."""
    return any(need for _, need in sentences(text, names))


def recall_budget(prompt_cap: int) -> int:
    """Return the most that recalled lines may take, leaving room for the rules and the latest lines."""
    return min(MOST_TOKENS, max(prompt_cap - 1000, prompt_cap // 3), prompt_cap * 3 // 5)


def sentences(text: str, names: Collection[str]) -> list[tuple[str, Need]]:
    """Split a line into plain sentences without their vocatives, each with what it needs."""
    ends = text if len(text) <= 2 * READ else f"{text[:READ]}\n{text[-READ:]}"
    found = re.split(r"(?<=[!?。\n])|(?<=\w\w\w\.)\s", plain(ends))
    said = [_without_vocatives(sentence.strip(), names) for sentence in found]
    said = [sentence for sentence in said if any(map(str.isalnum, sentence))]
    alone = sum(len(sentence) for sentence in said if not _asks(sentence)) <= 20
    return [(sentence, _need(sentence, names, alone)) for sentence in said]


def named(sentence: str, names: Iterable[str]) -> list[str]:
    """Return the names that a plain sentence holds."""
    return [name for name in names if plain(name) in sentence and re.search(name_pattern(name), sentence)]


def name_pattern(name: str) -> str:
    return rf"(?<![a-z0-9]){re.escape(plain(name))}(?![a-z0-9])"


def says_i(sentence: str) -> bool:
    return _holds(sentence, _I, _I_UNSPACED)


def says_you(sentence: str) -> bool:
    return _holds(re.sub(_LEAD_IN, "", sentence), _YOU, _YOU_UNSPACED)


def _need(sentence: str, names: Collection[str], alone: bool) -> Need:
    if _holds(sentence, _LOOKS_BACK, _LOOKS_BACK_UNSPACED):
        return Need.OUTRIGHT
    if not _asks(sentence):
        return Need.NONE
    if re.search(_REPORTS, sentence) and re.search(_PAST, sentence):
        return Need.OUTRIGHT
    if says_you(sentence):
        return Need.PASSING
    if named(sentence, names):
        return Need.OUTRIGHT
    if _holds(sentence, _LOOKS_AHEAD, _LOOKS_AHEAD_UNSPACED):
        return Need.PASSING
    if says_i(sentence):
        return Need.OUTRIGHT
    return Need.PLAIN if alone else Need.PASSING


def _asks(sentence: str) -> bool:
    return sentence.endswith("?") or _holds(sentence, _OPENS_A_QUESTION, _ASKS_UNSPACED)


def _holds(sentence: str, spaced: str, unspaced: str) -> bool:
    return bool(re.search(spaced, sentence) or (runs(sentence) and re.search(unspaced, sentence)))


def _without_vocatives(sentence: str, names: Iterable[str]) -> str:
    for name in named(sentence, names):
        called = rf"{name_pattern(name)}(?:さん|くん|君|ちゃん| ?씨|님|[아야])?"
        sentence = re.sub(
            rf"@{called}|(?:^|[,、] ?|\b(?:hey|hi|hello) ){called}(?:[,、:] ?|(?=\W*$))", " ", sentence
        )
    return sentence.strip()
