"""What of a reply is said aloud: its sentences, less stage directions, markup, code, emoji and addresses."""

import re
import unicodedata

from zadan.decisions.languages import script_language

LONGEST = 500  # Characters. A sentence is cut here, so a stray bracket can't hold the speech back for long.

_ADDRESS = r"(?:https?://|www\.)[!-~]*[A-Za-z0-9/=#]|(?<![\w.+-])[\w.+-]{1,64}@[A-Za-z0-9-]+\.[.\w-]*[A-Za-z]"
_STAR, _LINE = r"(?<![*\d])\*(?![\s*])", r"(?<!\w)_(?![\s_])"
_SPAN = re.compile(
    rf"(?P<silent>`+[^`]+`+|!\[[^\[\]]*\]\([^()]*\)|{_ADDRESS}|</?[A-Za-z][^<>]*>)"
    r"|\[(?P<label>[^\[\]]*)\]\([^()\s]*\)"
    rf"|{_STAR}(?P<starred>(?:[^*]|\*\*)+)\*(?!\*)|＊(?P<wide>[^＊]+)＊|{_LINE}(?P<lined>[^_]+)_(?!\w)"
    r"|[(（\[［【](?P<bracketed>(?:[^()（）\[\]［］【】]|[(（][^()（）]*[)）])*)[)）\]］】]"
)
_OPENING = rf"`|{_STAR}|＊|{_LINE}|(?<![:;-])\(|[（\[［【]"
_ABBREVIATION = r"\b(?:Mrs?|Ms|Dr|Prof|St|Mt|Jr|Sr|vs|e\.g|i\.e|[ap]\.m|[A-HJ-Z])\.|^\s*\d+\.(?=\s)"
_CLOSERS = "\"'”’」』"
_END = (
    rf"(?:[.!?][.!?…]*+[{_CLOSERS}]*+(?:\*\*)?+(?=\s)"
    rf"|(?:[。！？]|(?<=[ぁ-ヿ一-鿿])[!?])[。！？!?…{_CLOSERS}]*+(?=.))"
)
_STEP = re.compile(rf"{_SPAN.pattern}|{_ABBREVIATION}|(?P<opening>{_OPENING})|(?P<end>{_END})")
_FENCE = re.compile(r"\s*(```[^`]*$|~~~)")
_MARKUP = re.compile(
    r"^\s*(?:(?:#+|[-+*•]|\d+[.)])\s+|>\s*)+|\*\*+|__+|~~|[-=]{3,}|[\"“”「」『』]"
    r"|(?<!\w)[:;]-?[()DP](?!\w)|[ㄱ-ㅣ]{2,}|(?<=[ぁ-ヿ一-鿿])[wｗ]+(?![A-Za-z])|^[wｗ]+$|\^_*\^|<3"
)
_ACTION = re.compile(r"(?!(?:always|yes|does|its|[a-z]*(?:our|her|eir))s?\b)[a-z]+[^siau\W]s\b")


class Sentences:
    """Cuts a reply into what is said, however its text is split on the way in."""

    def __init__(self) -> None:
        self._line = ""  # What has not been said of the current line.
        self._in_code = False

    def feed(self, text: str) -> list[str]:
        said = []
        for piece in re.findall(rf"\n|[^\n]{{1,{LONGEST}}}", text):
            if piece == "\n":
                said += self.finish()
            else:
                self._line += piece
                said += self._take(is_whole=False)
        return said

    def finish(self) -> list[str]:
        """End the line, and give what is left of it."""
        if _FENCE.match(self._line):
            self._in_code, self._line = not self._in_code, ""
        said, self._line = self._take(is_whole=True), ""
        return said

    def _take(self, is_whole: bool) -> list[str]:
        if self._in_code:
            self._line = self._line[:LONGEST]
            return []
        said = []
        while end := _first_end(self._line, is_whole):
            said.append(_aloud(self._line[:end]))
            self._line = self._line[end:]
        return [sentence for sentence in said if any(map(str.isalnum, sentence))]


def sentences(text: str) -> list[str]:
    cutter = Sentences()
    return cutter.feed(text) + cutter.finish()


def language_of(sentence: str, usual: str | None) -> str:
    """Go by the script where it tells, and else by the language that the room usually speaks."""
    if found := script_language(sentence):
        return found
    if usual in ("ja", "ko", "zh"):
        return "en" if sentence.isascii() and len(sentence.split()) > 2 else usual
    return usual or ("ja" if re.search("[ぁ-ヿ一-鿿]", sentence) else "en")


def _first_end(line: str, is_whole: bool) -> int:
    """Find where the first sentence ends, or give 0 if that depends on what is yet to come."""
    is_long = len(line) > LONGEST
    for step in _STEP.finditer(line, 0, LONGEST):
        if step["end"]:
            return step.end()
        if step["opening"] and not (is_whole or is_long):
            return 0
    if is_long:
        return max(line.rfind(pause, 0, LONGEST) for pause in " 、") + 1 or LONGEST
    return len(line) if is_whole else 0


def _aloud(sentence: str) -> str:
    text = _MARKUP.sub(_gap, _SPAN.sub(_said_of, re.sub(r"(?<=\d)( ?)\*(?=\1\d)", r"\1×", sentence)))
    text = " ".join("".join(letter if _is_sayable(letter) else " " for letter in text).split())
    return re.sub(r" (?=[,.!?](?!\w)|[。、！？])|(?<=[ぁ-ヿ一-鿿。、]) (?=[ぁ-ヿ一-鿿])", "", text).lstrip(
        ",:、 "
    )


def _gap(markup: re.Match[str]) -> str:
    return "" if markup[0][0] in '*_~"“”「」『』' else " "


def _said_of(span: re.Match[str]) -> str:
    if span.lastgroup in ("silent", "label"):
        return span["label"] or " "
    words, before, after = span[span.lastgroup or 0], span.string[: span.start()], span.string[span.end() :]
    if span.lastgroup == "bracketed":  # In Japanese and Korean, these hold a reading or a gloss.
        is_said = words.isascii() and before.isascii() and _is_in_a_sentence(words, before, after)
    else:
        is_said = len(words.split()) <= 3 and _is_in_a_sentence(words, before, after)
    return re.sub(_ADDRESS, " ", words) if is_said else " "


def _is_in_a_sentence(words: str, before: str, after: str) -> bool:
    """Tell "I *really* do" from "Well *sighs* fine" and "*bows* Welcome"."""
    last, following = before.rstrip()[-1:], after.lstrip()[:1]
    if not words.isascii():
        return last.isalnum() and following.isalnum() and len(words) <= 8
    if not last and not (words.istitle() or words.isupper()):
        return False
    goes_on = following.islower() or following in tuple(",.?!") or (last.isalnum() and following.isalnum())
    return goes_on and not _ACTION.match(words if last else words.lower())


def _is_sayable(letter: str) -> bool:
    is_symbol = unicodedata.category(letter) in ("So", "Sk", "Me", "Cc", "Cf", "Cs", "Co", "Cn")
    return letter in "°℃℉" or not (is_symbol or letter in "*＊_|[]<>\\\ufe0e\ufe0f")
