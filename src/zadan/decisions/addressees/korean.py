"""Korean: a name is a call with 아 or 야, standing apart, or standing for "you" in a question."""

import re

from zadan.decisions.addressees.names import script, words
from zadan.decisions.addressees.rules import NAME, Spot, Verdict, call_if, likely_if

# Each pattern is compiled when a line first needs it.
_TITLE = (
    "(?:선생|선배|팀장|과장|부장|대리|사장|교수|박사|작가|매니저|형|누)님|선생|선배|팀장|"
    "씨|님|쌤|샘|오빠|언니|누나|형|아저씨|아주머니|아줌마|삼촌|이모|군|양"
)
_HELLO = "안녕|하이(?![^\\W루요])|반가|반갑|좋은 ?아침|잘 ?자|잘 ?가|오랜만|다녀왔"
_COURTESY = f"{_HELLO}|고마|고맙|감사|미안|죄송|축하|수고|사랑해|환영|어서 ?[와오]|[화파]이팅|부탁"
_YOU = r"(?:[너넌니]|너[는도]|너희\w*|[니네]가|자네\w?|당신\w?)(?!\w)"
_JAMO = "\u1100-\u11ff"  # What ㅋㅋ and ㅠㅠ become when a line is tidied.
_STOP = rf"\s*(?:[^\w\s{NAME}]|[{_JAMO}]|$)"
_END = rf"[\W{_JAMO}]*$"

_TITLED = rf"(?:이 ?| )?(?:{_TITLE})(?=\W|$|[{_JAMO}은는이가도의을를께한에랑과와하만요아야들])"
_LISTED_AFTER = rf"(?:(?:이?랑|하고|[와과]|,) ?{NAME}(?: ?(?:{_TITLE}))?)+"
_LISTED_BEFORE = rf"(?:{NAME}(?: ?(?:{_TITLE}))?(?:이?랑|하고|[와과]|,) ?)+$"
_KIN = r"(?:이?네|이| ?의)? ?(?:어머|어미|엄마|아버|아비|아범|아빠|부모|동생|친구|남편|아내|할머|할아)"
_CLAUSE_ENDED = (
    rf"(?:^|[^\w\s]|[{_JAMO}요까니냐다지네나자줘봐때워해]|(?:{_COURTESY})\w*|{NAME}[아야]|"
    r"\b(?:[야얘아어오응저참]|저기|근데|그런데|그럼|그리고|여보게|이봐|어이|그래|우리))\s*$"
)
_QUESTION = rf"\?|(?:[습입합십]니까|[나가까]요|어때요?|[을할갈볼줄]래요?|[냐니]|뭐 ?해){_END}"
_REQUEST = rf"(?:줘요?|세요|십시오|주라|다오|봐요?|[어아해]라|(?:부탁|차례|궁금)\w*){_END}"
_HEARSAY = rf"(?:[대래재]요?|[다라]며|다던데|더라){_END}|누구[야냐니예]|어디 ?[갔있계]|어떤 사람|못 봤"
_WISH = rf"[을할갈볼줄올실그]래요?{_END}"
_ABOUT_YOU = r"^요?\W*$|어[때떻떤떠]|생각|좋아|거야|래요?\?|싶|뭐|뭘|무슨|세요|셨|십니|시[나죠겠]|신[가지]"
_YOURS = r"의? ?(?:생각|의견|차례)"
_GOVERNED = (
    r"[을를와과만네였]|한테|에게|께(?!서)|이?[랑라었]|하고|보고|처럼|보다|부터|까지|입니|이?[에예]요|"
    r" ?(?:말[은이도대]|때문|덕분|얘기|옆|집)"
)
_TAKES_A_PERSON = rf" (?:만났|봤|보셨|알아|아세요|불러|찾[아고])\w*{_END}"
_ALSO_WORDS = words("하늘 가을 여름 겨울 봄 바다 보라 우리 사랑 별 나라 이슬 소리 하루 하나")

_SMALL_TALK = (
    rf"(?:{_COURTESY}|다들|모두|여러분|얘들|잘 ?지[내냈]|처음|뵙|만나서|계세|가세|주무)\w*|[\W{_JAMO}]"
)
_NEW_SUBJECT = "그나저나|그건 그렇고|다른 (?:얘기|이야기)|주제를? 바|아 ?참|아 맞다|아는 (?:사람|분)"
_POINTS_BACK = (
    r"그[거게건걸런렇래]|거기|자세히|예를|무슨 [뜻말]|계속|\b[더또] |"
    r"^(?:왜|어째서|그럼|그러|그리고|하지만|[응네예]\b|아니|맞아|진짜|정말|고마|감사)"
)


def judge(spot: Spot) -> Verdict:
    if script(spot.before[-1:]) == "hangul" and not re.search(f"(?:{_COURTESY})\\w?$", spot.before):
        return Verdict.MENTION
    if spot.before.count("(") > spot.before.count(")") or re.match(_KIN, spot.after):
        return Verdict.MENTION
    before = re.sub(_LISTED_BEFORE, "", spot.before)
    if re.search(r"\b[이그저](?:쪽은|분은|사람은) $", before):
        return Verdict.MENTION  # An introduction.
    apart = bool(re.search(_CLAUSE_ENDED, before))
    if title := re.match(_TITLED, spot.after):
        return _judge_rest(spot.name, True, apart, spot.after[title.end() :])
    if vocative := re.match(_vocative(spot.name), spot.after):
        return _judge_vocative(spot, apart, spot.after[vocative.end() :])
    titled = " " in spot.name or bool(re.search(f"(?:{_TITLE})$", spot.name[1:]))
    rest = spot.after.removeprefix("이") if _has_final_consonant(spot.name) else spot.after
    return _judge_rest(spot.name, titled, apart, rest)


def judge_everyone(spot: Spot) -> Verdict:
    if script(spot.before[-1:]) == "hangul" or re.search(r"(?:[을를]|들[은이]) $", spot.before):
        return Verdict.MENTION  # It means "all of them".
    rest = spot.after.removeprefix("들")
    if spot.name.endswith("애들"):
        return call_if(rest.startswith("아"))
    if re.match(f"아?{_STOP}|아 | ?(?:{_COURTESY})", rest):
        return call_if(re.search(_CLAUSE_ENDED, spot.before))
    return likely_if(_engages(rest) and not _is_hearsay(rest) and not re.match(_GOVERNED, rest))


def asks(sentence: str) -> bool:
    wishes_well = re.search("안녕|잘 부탁|수고|오세요|보내세요", sentence)
    return bool(re.search(_QUESTION, sentence) or (re.search(_REQUEST, sentence) and not wishes_well))


def greets(line: str) -> bool:
    return bool(re.search(_HELLO, line)) and not re.sub(_SMALL_TALK, "", line)


def changes_subject(line: str) -> bool:
    return bool(re.search(_NEW_SUBJECT, line))


def refers_back(line: str) -> bool:
    return len(line) <= 30 and bool(re.search(_POINTS_BACK, line))


def _judge_vocative(spot: Spot, apart: bool, rest: str) -> Verdict:
    # After a vowel 야 is also "is" (걔 이름이 수아야) and "as for" (민수야 뭐 원래 그렇지).
    if not spot.after.startswith("야"):
        return call_if(len(spot.name) > 1 or script(rest[:1]) != "hangul")
    is_complement = re.search(r"(?:\w[은는이]|\b(?:[나난]|[내네니걔]가|[이그]게|바로|벌써)) $", spot.before)
    if is_complement and re.match(_STOP, rest) and not re.search(_YOU, rest):
        return Verdict.MENTION
    return call_if("?" in rest or not re.match(r"말로| (?:뭐 )?(?:원래|당연|늘 |항상)", rest))


def _judge_rest(name: str, titled: bool, apart: bool, rest: str) -> Verdict:
    if listed := re.match(_LISTED_AFTER, rest):
        rest = rest[listed.end() :].removeprefix("이")
        if not titled and not listed[0].startswith(",") and not re.match(rf",| ?{_YOU}|[은는도]", rest):
            return Verdict.MENTION
        if listed[0].startswith(","):
            return call_if(apart and not re.match(r", ?(?:나|저|그리고)(?!\w)", rest))
    if re.match(rf",? {_YOU}", rest) or (apart and re.match(r"(?:인가|이?냐|이?니| 아닌가)\W", rest)):
        return Verdict.CALL
    if re.match(_STOP, rest):
        bare_noun = not titled and name in _ALSO_WORDS and re.search(r"\w", rest)
        listing = re.match(r", ?(?:나|저) (?:이렇게|셋|둘)", rest)
        return call_if((apart or titled) and not listing and (not bare_noun or _engages(rest)))
    if re.match("(?:한테|에게|께) ?(?:질문|물어볼|여쭤볼|묻고)", rest) or (
        re.match(_YOURS, rest) and asks(rest)
    ):
        return Verdict.LIKELY
    if re.match(_GOVERNED, rest) or _is_hearsay(rest):
        return Verdict.MENTION
    return _judge_subject(titled, apart, rest)


def _judge_subject(titled: bool, apart: bool, rest: str) -> Verdict:
    if topic := re.match(r"(?:께서는|[은는도])", rest):
        rest = rest[topic.end() :]
        remark = titled and re.search(r"(?:네요|군요|는데요|시죠|시지요)\W*$", rest)
        return likely_if(remark or (_engages(rest) and (titled or re.search(_ABOUT_YOU, rest))))
    if re.match(r"께서|[이가의](?!\w)", rest):
        return likely_if((titled and asks(rest) and re.search(_ABOUT_YOU, rest)) or re.search(_REQUEST, rest))
    if re.match(_TAKES_A_PERSON, rest):
        return Verdict.MENTION
    if titled:
        return call_if(apart and _engages(rest)) or likely_if(apart or _engages(rest))
    opens = re.match(rf" (?:{_COURTESY}|뭐 ?해|어때|어디야|잠깐|이거|혹시)", rest)
    return likely_if(
        apart and rest.startswith(" ") and (opens or re.search(_REQUEST, rest) or re.search(_WISH, rest))
    )


def _vocative(name: str) -> str:
    if script(name[-1]) != "hangul":
        return "[아야]+"
    return "아+" if _has_final_consonant(name) else "야[아야]*"


def _has_final_consonant(name: str) -> bool:
    return script(name[-1]) == "hangul" and (ord(name[-1]) - ord("가")) % 28 != 0


def _is_hearsay(rest: str) -> bool:
    return bool(re.search(_HEARSAY, rest)) and not re.search(_WISH, rest)


def _engages(rest: str) -> bool:
    return asks(rest) or bool(re.search(_COURTESY, rest))
