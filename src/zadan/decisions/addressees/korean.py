"""Korean: a name is a call with 아 or 야, standing apart, or standing for "you" in a question."""

import re

from zadan.decisions.addressees.names import script
from zadan.decisions.addressees.rules import NAME, Spot, Verdict, call_if, likely_if

_TITLE = (
    "(?:선생|선배|팀장|과장|부장|대리|사장|교수|박사|작가|매니저|형|누)님|선생|선배|팀장|씨|님|쌤|샘|오빠|언니|누나|형|"
    "아저씨|아주머니|아줌마|삼촌|이모|군|양"
)
_HELLO = "안녕|하이|반가|반갑|좋은 ?아침|잘 ?자|잘 ?가|오랜만|다녀왔"
_COURTESY = f"{_HELLO}|고마|고맙|감사|미안|죄송|축하|수고|사랑해|환영|어서 ?[와오]|화이팅|파이팅|부탁"
_YOU = r"(?:너|넌|너는|너도|너희\w*|니|니가|네가|자네\w?|당신\w?)(?!\w)"
_STOP = r"\s*(?:[^\w\s\ue000]|[\u1100-\u11ff]|$)"  # NFKC turns ㅋㅋ and ㅠㅠ into these letters.

_TITLED = re.compile(rf" ?(?:{_TITLE})(?=\W|$|[\u1100-\u11ff]|[은는이가도의을를께한에랑과와하만요아야들])")
_LISTED_AFTER = re.compile(rf"(?:(?:이?랑|하고|[와과]|,) ?{NAME}(?: ?(?:{_TITLE}))?)+")
_KIN = re.compile(r"(?:네| ?의)? ?(?:어머|어미|엄마|아버|아비|아범|아빠|부모|동생|친구|남편|아내|할머|할아)")
_CLAUSE_ENDED = re.compile(
    rf"(?:^|[^\w\s]|[\u1100-\u11ff]|(?:^|\W)(?:야|얘|아|어|오|응|자|저기|저|근데|그럼|그리고|여보게|이봐|어이|참|아니|그래|우리)|"
    rf"(?:{_COURTESY})\w*|[요까니냐다지네나자줘봐때워해]|{NAME}[아야])\s*$"
)
_QUESTION = re.compile(
    r"\?|(?:[니]까|나요|가요|까요|어때요?|[을할갈볼줄]래요?|[냐니]|뭐 ?해)[\W\u1100-\u11ff]*$"
)
_REQUEST = re.compile(
    r"(?:줘요?|주세요|[으하]?세요|십시오|주라|다오|봐요?|[어아해]라|부탁\w*|차례\w*|궁금\w*)[\W\u1100-\u11ff]*$"
)
_HEARSAY = re.compile(r"(?:[대래재]요?|다며|라며|다던데|더라)\W*$|누구|어디 ?(?:갔|있|계)|어떤 사람")
_WISH = re.compile(r"[을할갈볼줄올실]래요?\W*$")
_ABOUT_YOU = re.compile(
    r"^요?\W*$|어때|어떻|어떤|어떠|생각|좋아|거야|래요?\?|싶|뭐|무슨|세요|셨|십니|시[나죠겠]|신[가지]"
)
_YOURS = re.compile(r"의? ?(?:생각|의견|차례)")
_PARTICLE = re.compile(
    r"[을를]|한테|에게|께(?!서)|이?랑|하고|[와과]|보고|처럼|보다|부터|까지|만|네|입니|이?[에예]요|이?라|이?었|였| ?(?:말|때문|덕분|얘기|옆|집)"
)
_ALSO_WORDS = frozenset("하늘 가을 여름 겨울 봄 바다 보라 우리 사랑 별 나라 이슬 소리 하루 하나".split())

_GREETING = re.compile(rf"\W*(?:(?:다들|모두|여러분|얘들아)\W*)?(?:{_HELLO})")
_NEW_SUBJECT = re.compile(
    "그나저나|그건 그렇고|다른 (?:얘기|이야기)|주제를? 바|아 ?참|아 맞다|누구 ?없|아는 (?:사람|분)"
)
_BACK = re.compile(
    r"그[거게건걸런렇래]|거기|자세히|예를|무슨 (?:뜻|말)|계속|(?:^| )(?:더|또) |"
    r"^(?:왜|어째서|그럼|그러|그리고|하지만|응|네|예|아니|맞아|진짜|정말|고마|감사)"
)


def judge(spot: Spot) -> Verdict:
    if script(spot.before[-1:]) == "hangul" and not re.search(f"(?:{_COURTESY})\\w?$", spot.before):
        return Verdict.MENTION
    if spot.before.count("(") > spot.before.count(")") or _KIN.match(spot.after):
        return Verdict.MENTION
    before = re.sub(rf"(?:{NAME}(?: ?(?:{_TITLE}))?(?:이?랑|하고|[와과]|,) ?)+$", "", spot.before)
    apart = bool(_CLAUSE_ENDED.search(before))
    if title := _TITLED.match(spot.after):
        return _judge_rest(spot.name, True, apart, spot.after[title.end() :])
    if vocative := re.match(_vocative(spot.name), spot.after):
        return _judge_vocative(spot, apart, spot.after[vocative.end() :])
    titled = " " in spot.name or bool(re.search(f"(?:{_TITLE})$", spot.name[1:]))
    rest = spot.after.removeprefix("이") if _has_final_consonant(spot.name) else spot.after
    return _judge_rest(spot.name, titled, apart, rest)


def judge_everyone(spot: Spot) -> Verdict:
    if (
        script(spot.before[-1:]) == "hangul"
        or re.search(r"(?:[은는을를이가]|우리) $", spot.before)
        and spot.name == "모두"
    ):
        return Verdict.MENTION
    rest = spot.after.removeprefix("들")
    if spot.name.endswith("애들"):
        return call_if(rest.startswith("아"))
    if re.match(f"아?{_STOP}|아 | ?(?:{_COURTESY})", rest):
        return call_if(_CLAUSE_ENDED.search(spot.before))
    return likely_if(_engages(rest) and not _is_hearsay(rest) and not _PARTICLE.match(rest))


def asks(sentence: str) -> bool:
    return bool(_QUESTION.search(sentence) or _REQUEST.search(sentence) and "안녕" not in sentence)


def greets(line: str) -> bool:
    return len(line) <= 20 and bool(_GREETING.match(line))


def changes_subject(line: str) -> bool:
    return bool(_NEW_SUBJECT.search(line))


def refers_back(line: str) -> bool:
    return len(line) <= 30 and bool(_BACK.search(line))


def _judge_vocative(spot: Spot, apart: bool, rest: str) -> Verdict:
    # After a vowel 야 is also "is" (걔 이름이 수아야) and "as for" (민수야 뭐 원래 그렇지).
    if not spot.after.startswith("야"):
        return call_if(len(spot.name) > 1 or script(rest[:1]) != "hangul")
    is_complement = re.search(r"(?:\w[은는이가]|(?:^| )(?:[나난내]|이게|그게|바로|벌써)) $", spot.before)
    if is_complement and re.match(_STOP, rest) and not apart:
        return Verdict.MENTION
    return call_if(not (re.match(r"말로| (?:뭐|원래|당연|늘|항상)(?!\w)", rest) and not asks(rest)))


def _judge_rest(name: str, titled: bool, apart: bool, rest: str) -> Verdict:
    if listed := _LISTED_AFTER.match(rest):
        rest = rest[listed.end() :].removeprefix("이")
        if not titled and not listed[0].startswith(",") and not re.match(rf",| ?{_YOU}|[은는도]", rest):
            return Verdict.MENTION
        if listed[0].startswith(","):
            return call_if(apart and not re.match(r", ?(?:나|저|그리고)(?!\w)", rest))
    if re.match(rf",? {_YOU}", rest):
        return Verdict.CALL
    if re.match(_STOP, rest):
        bare_noun = not titled and name in _ALSO_WORDS and re.search(r"\w", rest)
        listing = re.match(r", ?(?:나|저) (?:이렇게|셋|둘)", rest)
        return call_if((apart or titled) and not listing and (not bare_noun or _engages(rest)))
    if re.match("(?:한테|에게|께) ?(?:질문|물어볼|여쭤볼|묻고)", rest) or _YOURS.match(rest) and asks(rest):
        return Verdict.LIKELY
    if _PARTICLE.match(rest) or _is_hearsay(rest):
        return Verdict.MENTION
    return _judge_subject(titled, apart, rest)


def _judge_subject(titled: bool, apart: bool, rest: str) -> Verdict:
    if topic := re.match(r"(?:께서는|[은는도])", rest):
        rest = rest[topic.end() :]
        remark = titled and re.search(r"(?:네요|군요|는데요|시죠|시지요)\W*$", rest)
        return likely_if(remark or _engages(rest) and (titled or _ABOUT_YOU.search(rest)))
    if re.match(r"께서|[이가의](?!\w)", rest):
        return likely_if(titled and asks(rest) and _ABOUT_YOU.search(rest) or _REQUEST.search(rest))
    if titled:
        return call_if(apart and _engages(rest)) or likely_if(apart or _engages(rest))
    opens = re.match(rf" (?:{_COURTESY}|뭐 ?해|어때|잠깐|이거|혹시)", rest)
    return likely_if(
        apart and rest.startswith(" ") and (opens or _REQUEST.search(rest) or _WISH.search(rest))
    )


def _vocative(name: str) -> str:
    if script(name[-1]) != "hangul":
        return "[아야]+"
    return "아+" if _has_final_consonant(name) else "야[아야]*"


def _has_final_consonant(name: str) -> bool:
    return script(name[-1]) == "hangul" and (ord(name[-1]) - ord("가")) % 28 != 0


def _is_hearsay(rest: str) -> bool:
    return bool(_HEARSAY.search(rest)) and not _WISH.search(rest)


def _engages(rest: str) -> bool:
    return asks(rest) or bool(re.search(_COURTESY, rest))
