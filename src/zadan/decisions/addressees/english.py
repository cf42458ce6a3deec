"""English: a name is a call when the sentence is whole without it."""

import re

from zadan.decisions.addressees import english_words as lexicon
from zadan.decisions.addressees.names import TITLES
from zadan.decisions.addressees.rules import NAME, Spot, Verdict, call_if, likely_if

_TOKEN = re.compile(rf"{NAME}|[^\W_]+|'(?:s|t|m|re|ve|ll|d)\b|[_,;:?!&*()—–]|\.\.+|--+|(?<!\w)-|-(?!\w)")

# These are compiled when a line first needs them, which most never do.
_AND = "(?:,? (?:and|or|&) | ?/ ?)"
_SUFFIX = rf"[- ](?:san|chan|kun|sama|sensei|senpai|ssi|nim)\b|(?:(?:, ?|{_AND})@?{NAME})*{_AND}@?{NAME}"
_LISTED_BEFORE = rf"(?:@?{NAME}(?:{_AND}| ?, ?| ))+$"
_LISTED_WITH_ME = rf"(?:, {NAME})*,? (?:and|or) (?:i|me|my|his|her)\b(?! ?(?:think|mean|'))"
_WHOLE_PHRASE = (
    r"\b(?:(?:come|go|hang|hold|carry|spot) on|thank (?:you|u)|of course|for \w+ing (?:in|by|over|around)|"
    r"(?:don't|dont) (?:know|think so)|(?:what|how) .*\b(?:you|u) "
    r"(?:think|mean|know|do|say|like|want|been)) $"
)
_ASKS_WHO = r"(?:\b(?:is|was) (?:it|this|that)|^\W*are you|\bcall (?:me|you|him|her)) $"
_ASIDE = r"\s*\([^()]*\)|, (?:the|a|an|my|our|his|her) [^,]+,"
_PLURAL_YOU = r"\b(?:you (?:all|both|guys|folks|two|three)|(?:all|both|each) of you|y'?all)\b"
_ASKS_EVERYONE = (
    r"(?:\b(?:what|how|where)\b.{0,24}(?:does|did|is|'s|was|has|about|would)|"
    r"^\W*(?:is|does|did|has|can|could|would)|hear from|(?:question|one) for|to ask) $"
)
_INVITATION = (
    r"\?|please|your (?:turn|go|thoughts|take)\b|over to you|you're up|to (?:hear|know) (?:your|what|how)"
)
_NOT_A_REQUEST = r"(?:see (?:you|ya)|take care|talk (?:soon|later)|let (?:'s|me)|keep it up)\b"
_NEW_SUBJECT = (
    r"\b(?:by the way|btw|anyway|on another note|unrelated|(?:new|different|another) (?:topic|subject)|"
    r"chang\w+ (?:of |the )?(?:topic|subject)|any(?:one|body)|some(?:one|body) else)\b"
)


def judge(spot: Spot) -> Verdict:
    before, after = _outside_list(spot)
    left, right = _tokens(before), _tokens(after)
    if left and left[-1] in TITLES:
        left.pop()
    in_an_action = before.count("*") % 2 and _is_word(left[-1])
    if in_an_action or re.match(r"'|[-.]\w", after) or _is_ordinary_word(spot.name, left, right):
        return Verdict.MENTION
    if _is_part_of_another_name(spot):
        return Verdict.MENTION
    if _starts_clause(left):
        return Verdict.MENTION if _is_talked_about(spot, left, right) else _judge_opening(left, right)
    return _judge_unmarked(before, left, right)


def judge_everyone(spot: Spot) -> Verdict:
    word, before = spot.name.lower(), spot.before.lower()
    sentence = before + word + spot.after.lower()
    left, right = _tokens(before), _tokens(spot.after)
    if any(found.start() <= len(before) < found.end() for found in re.finditer(_PLURAL_YOU, sentence)):
        return likely_if(asks(sentence) or lexicon.COURTESIES.intersection(left) or "thank" in left)
    greeted = bool(left) and (left[-1] in lexicon.COURTESIES or left[-2:] == ["thank", "you"])
    if word.startswith("every"):
        if re.search(_ASKS_EVERYONE, before):
            return likely_if(right[:1] not in (["in"], ["at"], ["who"]))
        return call_if((greeted and not _is_predicate(right)) or judge(spot) is Verdict.CALL)
    if greeted:
        return call_if(_stops(right) or (_opens_clause(right) and word not in ("all", "both")))
    return call_if(word not in ("all", "both") and _starts_clause(left) and right[:1] in ([","], ["!"]))


def asks(sentence: str) -> bool:
    if "?" in sentence or re.search(_INVITATION, sentence.lower()):
        return True
    clauses = map(_tokens, re.split("[,;:]", sentence))
    return any(_is_request([word for word in clause if word not in lexicon.FILLERS]) for clause in clauses)


def greets(line: str) -> bool:
    words = [token for token in _tokens(line) if _is_word(token)]
    return not lexicon.HELLOS.isdisjoint(words[:3]) and lexicon.SMALL_TALK.issuperset(words)


def changes_subject(line: str) -> bool:
    return bool(re.search(_NEW_SUBJECT, line.lower()))


def refers_back(line: str) -> bool:
    words = _tokens(line)
    carries_on = lexicon.CARRY_ON.intersection(words[:1]) or words[:2] in (["what", "about"], ["go", "on"])
    return len(words) <= 12 and bool(carries_on or lexicon.POINT_BACK.intersection(words))


def _outside_list(spot: Spot) -> tuple[str, str]:
    """Give the text on each side of a name, or of the list that it is in, which shares one part."""
    before, after = spot.before.lower(), spot.after.lower()
    outer_before, outer_after = re.sub(_LISTED_BEFORE, "", before), re.sub(f"^(?:{_SUFFIX})", "", after)
    # "Ask Mirel, Tobin" is no list: one in mid-sentence has an "and".
    if before.rstrip().endswith(",") and after == outer_after and not _starts_clause(_tokens(outer_before)):
        return before, after
    return outer_before, outer_after


def _judge_opening(left: list[str], right: list[str]) -> Verdict:
    """Judge a name that opens its clause, so that only what follows can give it a part in the sentence."""
    if _stops(right) or _opens_clause(right):
        return Verdict.CALL
    word = right[0]
    if (
        _is_predicate(right)
        or word in lexicon.PREPOSITIONS
        or word in ("and", "or", "here")
        or word.isdigit()
    ):
        return Verdict.MENTION
    return likely_if(not left or _is_word(left[-1]) or lexicon.YOU.intersection(right))


def _judge_unmarked(before: str, left: list[str], right: list[str]) -> Verdict:
    """Judge a name that follows other words with no comma between."""
    last = left[-1]
    if not (_stops(right) or _opens_clause(right)) or re.search(_ASKS_WHO, before):
        return Verdict.MENTION
    if re.search(_WHOLE_PHRASE, before):
        return call_if(_stops(right) or right[0] not in lexicon.COMMANDS)
    if last in lexicon.NEED_A_NOUN or last in lexicon.RELATIONS or _needs_object(left):
        return Verdict.MENTION
    if last in lexicon.COURTESIES or last in lexicon.YOU:
        return Verdict.CALL
    return likely_if(_stops(right) or last in lexicon.END_A_CLAUSE or last in lexicon.FILLERS)


def _is_talked_about(spot: Spot, left: list[str], right: list[str]) -> bool:
    """Spot a name that is set off like a call, but describes, lists or echoes."""
    described = left[-1:] == [","] and lexicon.RELATIONS.intersection(left[-2:-1]) and right[:1] == [","]
    listed = left[-1:] == [":"] and len(left) > 3 and left[-2].endswith(("s", "people"))
    relative = right[:2] in ([",", "who"], [",", "whose"]) and "?" not in right
    echoed = right == ["?"] and re.match(r"(?i)(?:\w+, )?(?:he|she)\b", spot.following)
    if aside := re.match(_ASIDE, spot.after):
        described = described or _is_predicate(_tokens(spot.after[aside.end() :]))
    return bool(described or listed or relative or echoed or re.match(_LISTED_WITH_ME, spot.after.lower()))


def _is_part_of_another_name(spot: Spot) -> bool:
    """Spot "John Lennon" and "Elton John"."""
    neighbours = re.findall(r"[a-z] ([A-Z][a-z]+) $", spot.before) + re.findall(
        r"^ ([A-Z][a-z]+)", spot.after
    )
    return any(word.lower() not in lexicon.KNOWN for word in neighbours)


def _is_ordinary_word(name: str, left: list[str], right: list[str]) -> bool:
    if name.lower() not in lexicon.NAMES_THAT_ARE_WORDS:
        return False
    if left and _is_word(left[-1]):
        if left[-1] in lexicon.HELLOS or name[0].isupper():
            return False
        closed = left[-1] in lexicon.COURTESIES or left[-2:-1] in (["that"], ["thank"], ["about"], ["you"])
        return not closed or not _stops(right)
    if _stops(right) or right[:2] in (["you", "'re"], ["you", "are"]):
        return name.lower() == "hope" and not _stops(right)
    return not (right[0] in lexicon.AUXILIARIES or right[0] in lexicon.WH or right[0] in lexicon.COMMANDS)


def _needs_object(left: list[str]) -> bool:
    previous, last = [",", *left][-2:]
    if last in ("up", "out", "down"):  # "Wake up John" may be either; "I picked up John" is not.
        return previous.endswith(("ing", "ed")) or previous in lexicon.TAKE_A_PERSON - {"wake"}
    if last in lexicon.END_A_CLAUSE or last in lexicon.FILLERS or last in lexicon.YOU:
        return False
    if last in lexicon.TAKE_A_PERSON or last.endswith("ed"):
        return previous not in lexicon.DETERMINERS
    if last.endswith("ing") and previous in ("not", "it"):
        return last.removesuffix("ing") in lexicon.TAKE_A_PERSON
    return previous in lexicon.COME_BEFORE_A_VERB or previous == NAME or not _is_word(previous)


def _starts_clause(left: list[str]) -> bool:
    for token in reversed(left):
        if token not in lexicon.FILLERS and token != "all":
            return not _is_word(token)
    return True


def _stops(right: list[str]) -> bool:
    return not right or not _is_word(right[0]) or all(t in lexicon.TAILS or not _is_word(t) for t in right)


def _opens_clause(right: list[str]) -> bool:
    first, second, *_ = [token for token in right if token != "'t"] + ["", ""]
    if first in ("do", "don", "dont"):
        return not _stops(right[1:])
    if first in lexicon.AUXILIARIES:
        if second in ("it", "this", "that") and _stops(right[2:]):
            return False  # "John did it."
        asked = "?" in right and second in ("this", "that", "the", "my", "your", "anyone")
        return asked or second in lexicon.SUBJECTS or second in ("there", NAME)
    if first in ("who", "which", "that"):
        return "?" in right or (first == "that" and second in ("'s", "is", "was", "sounds", "worked"))
    return first in lexicon.OPEN_A_CLAUSE or first == NAME


def _is_predicate(right: list[str]) -> bool:
    if _stops(right) or _opens_clause(right):
        return False
    word = right[0]
    is_verb = word in lexicon.AUXILIARIES or word in lexicon.PAST_TENSES or word.endswith(("s", "ed", "ing"))
    return is_verb or word in lexicon.ADVERBS or word.endswith("ly")


def _is_request(words: list[str]) -> bool:
    if len(words) < 2:
        return False
    if words[0] in lexicon.WH:
        return words[1] in lexicon.AUXILIARIES or words[1] in ("'s", "about")
    if words[0] in lexicon.AUXILIARIES:
        return words[1] in ("you", "u")
    return words[0] in lexicon.COMMANDS and not re.match(_NOT_A_REQUEST, " ".join(words[:3]))


def _tokens(text: str) -> list[str]:
    return _TOKEN.findall(text.lower())


def _is_word(token: str) -> bool:
    return token[0].isalnum() or token[0] in f"'_&{NAME}"
