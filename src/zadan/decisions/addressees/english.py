"""English: a name is a call when the sentence is whole without it."""

import re

from zadan.decisions.addressees.names import TITLES
from zadan.decisions.addressees.rules import NAME, Spot, Verdict, call_if, likely_if


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_HELLOS = _words(
    "hi hello hey heya hiya howdy yo greetings morning afternoon evening night goodnight gn gm bye goodbye"
)
_COURTESIES = _HELLOS | _words(
    "thanks thank thx ty tnx cheers sorry please pls plz congrats congratulations welcome dear oi psst"
)
_FILLERS = _COURTESIES | _words(
    "ok okay k alright righty right well so and but or oh ah aw um uh hmm hm wow whoa yes yeah yep yup no "
    "nope nah lol lmao haha btw anyway also now then wait sure cool great nice good actually seriously "
    "honestly ugh omg oops damn yea ya careful exactly true agreed"
)
_SUBJECTS = _words("i you u we they he she it")
_YOU = _words("you u your ur yours yourself ya")
_DETERMINERS = _words("the a an my your ur our their his her some any every no another")
_WH = _words("what whats how hows why where wheres when who whos which whose wdyt wbu hbu")
_AUXILIARIES = _words(
    "is are am was were do does did have has had can could will would shall should may might must r "
    "isn aren wasn weren don doesn didn haven hasn won couldn wouldn shouldn "
    "isnt arent dont doesnt didnt cant wont"
)
_PREPOSITIONS = _words(
    "to with for from of at by about on in into onto like unlike as than against toward towards near beside "
    "behind after before without between around under over past except besides via per upon vs off"
)
_CONJUNCTIONS = _words("and or but if because cause since while whether unless until that nor &")
_TAKE_A_PERSON = _words(
    "ask tell told call meet met see saw seen know knew love like hate miss help blame trust invite find "
    "found get got give gave bring brought hit kill heal grab hug kiss follow watch let make made mean meant "
    "think thought guess believe hear heard want need leave left remember named be been not only just even "
    "maybe poor take took send sent show join pay owe wake save pick choose prefer mention beat marry"
)
_COMMANDS = _words(
    "tell say give show explain describe help look listen come go get take make let lets try stop wait "
    "check see use put keep be bring pick choose share read write sing play run open close type install "
    "remind recommend suggest teach translate talk speak answer ask find think imagine calm shut hold roll "
    "sit stand move stay leave meet watch hurry continue summarize summarise list name introduce guess "
    "remember follow pass send call start finish turn back weigh jump wake relax please pls plz"
)
_CLOSERS = _words(
    "you u me it this there here now then again too much lot though tho anyway today tonight tomorrow up "
    "out back ahead away down please right ok okay sure correct luck job work one done idea point question "
    "birthday moment sec fine problem worries really agree think reckon say works worked mate not yet"
) - _words("not")
_TAILS = _words("lol lmao haha hehe x xx xd please pls plz too though tho again btw")
_PAST = _words(
    "said told went got made took gave came left thought knew saw put set ran won lost sent kept felt "
    "found brought bought wrote broke ate fell met paid hit let"
)
_ADVERBS = _words("just never always already also still even only really probably actually once often")
_ALSO_WORDS = _words(
    "will may mark bill hope grace rose pat sue rob drew chase grant faith joy dawn art sky summer april "
    "june august em max ray penny jack frank nick chuck guy don miles sunny sage"
)
_OPENS_A_CLAUSE = (
    _SUBJECTS | _YOU | _WH | _FILLERS - {"and", "or"} | _words("im youre thats its that this there")
)

_TOKEN = re.compile(rf"{NAME}|[^\W_]+|_|'(?:s|t|m|re|ve|ll|d)\b|[,;:?!&*()]|\.\.+|--+|[—–]|(?<!\w)-|-(?!\w)")
_HONORIFIC = re.compile(r"[- ](?:san|chan|kun|sama|sensei|senpai|ssi|nim)\b")
_LISTED_BEFORE = re.compile(rf"(?:@?{NAME}(?:,? (?:and|or|&) |, ?| ?/ ?| ))+$")
_LISTED_AFTER = re.compile(
    rf"(?:(?:,? (?:and|or|&) |, ?| ?/ ?)@?{NAME})*,? (?:and|or|&) @?{NAME}| ?/ ?{NAME}"
)
_PLURAL_YOU = re.compile(r"\b(?:you (?:all|both|guys|folks|two|three)|(?:all|both|each) of you|y'?all)\b")
_NEW_SUBJECT = re.compile(
    r"\b(?:by the way|btw|anyway|on another note|unrelated|(?:new|different|another) (?:topic|subject)|"
    r"chang\w+ (?:of |the )?(?:topic|subject)|any(?:one|body)|some(?:one|body) else)\b"
)
_BACK_WORDS = _words("that those it them he she him they else more instead example mean")
_BACK_OPENERS = _words("why and but so then really because yes yeah no ok okay oh thanks thank wow hmm")
_SMALL_TALK = _FILLERS | _words(
    "there again all everyone everybody guys folks friends team both two y how are is you u it going doing "
    "today what up i 'm 's back see later nice to meet things"
)


def judge(spot: Spot) -> Verdict:
    before, after = spot.before.lower(), spot.after.lower()
    if suffix := _HONORIFIC.match(after) or _LISTED_AFTER.match(after):
        after = after[suffix.end() :]
    left, right = _TOKEN.findall(before), _TOKEN.findall(after)
    if listed := _LISTED_BEFORE.search(before):
        # In "Emily, John is late" the first name is a call, and the second opens a clause of its own.
        left = _TOKEN.findall(before[: listed.start()])
    if left and left[-1] in TITLES:
        left.pop()
    if re.match(r"'|-\w|\.\w", after) or _is_ordinary_word(spot.name, left, right):
        return Verdict.MENTION
    if not left or not _is_word(left[-1]) or _only_fillers(left):
        return _judge_opening(left, right, spot)
    return _judge_unmarked(left, right)


def judge_everyone(spot: Spot) -> Verdict:
    word, before, after = spot.name.lower(), spot.before.lower(), spot.after.lower()
    left, right = _TOKEN.findall(before), _TOKEN.findall(after)
    sentence = before + word + after
    if any(found.start() <= len(before) < found.end() for found in _PLURAL_YOU.finditer(sentence)):
        return likely_if(asks(sentence) or _COURTESIES.intersection(left) or greets(sentence))
    if left and left[-1] in _COURTESIES and not _is_predicate(right) and right[:1] != ["of"]:
        return call_if(word.startswith("every") or _stops(right) or _opens_clause(right))
    if word in ("all", "both"):
        return Verdict.MENTION if right[:1] != [","] else call_if(not left)
    if word.startswith("every") and re.search(
        r"\b(?:(?:what|how)\b.{0,20}(?:does|did|is|'s|was|about|would)|"
        r"^\W*(?:is|does|has|can|could)|hear from|question for) $",
        before,
    ):
        return Verdict.LIKELY
    verdict = judge(spot) if not left or not _is_word(left[-1]) or _only_fillers(left) else Verdict.MENTION
    return call_if(verdict is Verdict.CALL)


def asks(sentence: str) -> bool:
    lower = sentence.lower()
    if "?" in lower or re.search(
        r"your (?:turn|go|thoughts|take)\b|over to you|you're up|to (?:hear|know) (?:your|what|how)", lower
    ):
        return True
    clauses = (
        [word for word in _TOKEN.findall(part) if word not in _FILLERS] for part in re.split("[,;:]", lower)
    )
    return "please" in lower or any(_is_request(words) for words in clauses)


def greets(line: str) -> bool:
    words = list(filter(_is_word, _TOKEN.findall(line.lower())))
    return bool(_HELLOS.intersection(words[:3])) and _SMALL_TALK.issuperset(words)


def changes_subject(line: str) -> bool:
    return bool(_NEW_SUBJECT.search(line.lower()))


def refers_back(line: str) -> bool:
    words = _TOKEN.findall(line.lower())
    opens_so = bool(_BACK_OPENERS.intersection(words[:1])) or words[:2] in (["what", "about"], ["go", "on"])
    return len(words) <= 12 and (opens_so or bool(_BACK_WORDS.intersection(words)))


def _judge_opening(left: list[str], right: list[str], spot: Spot) -> Verdict:
    """Judge a name that opens its clause, so that only what follows can give it a part in the sentence."""
    if _is_apposition(left) or right[:2] in ([",", "who"], [",", "whose"]) and "?" not in right:
        return Verdict.MENTION
    if re.match(
        rf"(?:, {NAME})*,? (?:and|or) (?:i|me|my|his|her)\b(?! ?(?:think|mean|'))", spot.after.lower()
    ):
        return Verdict.MENTION
    if right == ["?"] and re.match(r"(?i)(?:\w+, )?(?:he|she)\b", spot.following):
        return Verdict.MENTION
    if _stops(right) or _opens_clause(right):
        return Verdict.CALL
    if _is_predicate(right) or right[0] in _PREPOSITIONS | {"and", "or"}:
        return Verdict.MENTION
    return likely_if(not left or _is_word(left[-1]) or _YOU.intersection(right))


def _judge_unmarked(left: list[str], right: list[str]) -> Verdict:
    """Judge a name that follows other words with no comma between."""
    last, pair = left[-1], " ".join(left[-2:])
    if not (_stops(right) or _opens_clause(right)) or "*" in right and left.count("*") % 2:
        return Verdict.MENTION
    if pair in ("come on", "go on", "hang on", "hold on", "thank you", "of course", "i see", "i know"):
        return call_if(pair not in ("i see", "i know"))
    if last in _PREPOSITIONS | _DETERMINERS | _CONJUNCTIONS - {"that"} | _AUXILIARIES | _WH | {
        "'s",
        "'m",
        "i",
    }:
        return Verdict.MENTION
    if last in _COURTESIES - {"thank", "welcome"} or last in _YOU and left[-2:-1] != ["are"]:
        return Verdict.CALL
    if pair in ("you think", "u think", "you mean", "you know") and _WH.intersection(left):
        return call_if(_stops(right))
    if pair in ("is it", "was it", "is this", "is that", "was that", "about you") or _needs_object(left):
        return Verdict.MENTION
    return likely_if(_stops(right) or last in _CLOSERS | _FILLERS)


def _needs_object(left: list[str]) -> bool:
    last, previous = left[-1], left[-2] if len(left) > 1 else ","
    if last in _CLOSERS or last in _FILLERS - {"thank", "welcome"}:
        return False
    if last in _TAKE_A_PERSON or last.endswith("ed"):
        return previous not in _DETERMINERS
    verb_slot = _SUBJECTS | _ADVERBS | _words("to go and will can should would 'll 't 'd 'm not everyone")
    return previous in verb_slot or not _is_word(previous) or previous == NAME


def _is_ordinary_word(name: str, left: list[str], right: list[str]) -> bool:
    if name.lower() not in _ALSO_WORDS:
        return False
    if left and _is_word(left[-1]) and name.islower():
        return not (
            left[-1] in _COURTESIES | {"think"}
            or left[-2:] in (["that", "you"], ["thank", "you"], ["about", "you"])
        )
    objects = _SUBJECTS | _DETERMINERS | _words("this that there me so not do")
    return (
        bool(objects.intersection(right[:1]))
        and right[1:2] not in (["'re"], ["are"])
        or name.lower() == "hope"
        and not _stops(right)
    )


def _is_apposition(left: list[str]) -> bool:
    """Spot "my sister, Anna," and "two people: John"."""
    if left[-1:] == [":"]:
        return len(left) > 3 and left[-2].endswith(("s", "people"))
    clause = left[-4:-1] if left[-1:] == [","] else []
    relations = _words(
        "sister brother friend wife husband mother father son daughter boss cousin colleague neighbour neighbor partner"
    )
    return bool(clause) and clause[-1] in relations and bool(_DETERMINERS.intersection(clause))


def _only_fillers(left: list[str]) -> bool:
    clause = left[max((at + 1 for at, word in enumerate(left) if not _is_word(word)), default=0) :]
    return all(word in _FILLERS or word == "all" for word in clause)


def _stops(right: list[str]) -> bool:
    return not right or not _is_word(right[0]) or _TAILS.issuperset(filter(_is_word, right))


def _opens_clause(right: list[str]) -> bool:
    first, rest = right[0], [word for word in right[1:3] if word != "'t"]
    if first in _AUXILIARIES:
        inverted = bool(rest) and rest[0] in _SUBJECTS | {"there", NAME}
        asked = bool(rest) and "?" in right and rest[0] in _DETERMINERS - {"a", "an"} | {"this", "that"}
        return inverted or asked or first in ("do", "don", "dont", "are", "r") and first[0] == "d"
    if first in ("who", "which", "that"):
        return "?" in right or rest[:1] in (["'s"], ["is"], ["was"]) and first == "that"
    return first in _OPENS_A_CLAUSE - {"also", "actually", "now", "then"} | _COMMANDS | {"any", "if", NAME}


def _is_predicate(right: list[str]) -> bool:
    verb = next((word for word in right if word not in _ADVERBS and not word.endswith("ly")), ",")
    if verb in _OPENS_A_CLAUSE or right and _opens_clause(right):
        return False
    return (
        verb in _AUXILIARIES | _PAST or verb.endswith(("s", "ed", "ing")) or right[0] in _ADVERBS
        if right
        else False
    )


def _is_request(words: list[str]) -> bool:
    if len(words) < 2:
        return False
    asking = words[0] in _WH and words[1] in _AUXILIARIES | {"'s", "about"}
    inverted = words[0] in _AUXILIARIES and words[1] in ("you", "u")
    idiom = words[:2] in (["see", "you"], ["take", "care"], ["talk", "soon"], ["let", "'s"], ["let", "me"])
    return asking or inverted or words[0] in _COMMANDS and not idiom


def _is_word(token: str) -> bool:
    return token[0].isalnum() or token[0] in f"'_&{NAME}"
