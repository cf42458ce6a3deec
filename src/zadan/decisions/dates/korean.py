"""Korean words for dates and times."""

from zadan.decisions.dates import words as w
from zadan.decisions.dates.words import Language, Words, anchored, counted, each, holidays, positional

_DIGITS = {digit: value for value, digit in enumerate("영일이삼사오육칠팔구")}
_POWERS = {"십": 10, "백": 100, "천": 1000}
_NATIVE = ["한", "두", "세", "네", "다섯", "여섯", "일곱", "여덟", "아홉", "열", "열한", "열두"]
_DAY_COUNTS = ["하루", "이틀", "사흘", "나흘", "닷새", "엿새", "이레", "여드레", "아흐레", "열흘"]
_ORDINALS = ["첫", "둘", "셋", "넷"]
_VALUES = {word: value for words in (_NATIVE, _DAY_COUNTS, _ORDINALS) for value, word in enumerate(words, 1)}
_VALUES |= {"반": 30, "보름": 15, "석": 3, "넉": 4, "유": 6, "시": 10}


def _number(text: str) -> int:
    text = "".join(text.split())
    return _VALUES.get(text) or positional(text, _DIGITS, _POWERS)


_ONE = "[일이삼사오육칠팔구]"
_SINO = rf"\d+|(?:이천)?(?:{_ONE}?십{_ONE}?|{_ONE})"
_COUNT = rf"\d+|열 한|열 두|{'|'.join(_NATIVE[:10])}|석|넉"
_N = f"{_COUNT}|{_SINO}"
_NTH = r"\d|첫|둘|셋|넷|두|세|네|다섯"
_DAY_COUNT = "|".join([*_DAY_COUNTS, "보름"])
_WEEKDAYS = "월화수목금토일"
_A_WEEKDAY = f"(?= [{_WEEKDAYS}](?:요일|욜))"
_UNITS = {
    "years": "년",
    "months": "달|개월",
    "weeks": "주일?",
    "days": "일",
    "hours": "시간",
    "minutes": "분",
}
_WHICH = ["지지난|저저번", "지난|저번", "이번", "다음|담", "다다음|다담"]
_LATER = " (?:후|뒤|있다가)"
_LONG = " (?:동안|간|이내|안에)"

_DAYS: Words = {
    **each("@", "day_offset", ["그끄저께|그끄제", "그저께|그제", "어제|어저께", "오늘|금일"], -3),
    **each("@", "day_offset", ["내일|낼|명일", "(?:내일|낼)? 모레", "글피", "그글피"], 1),
    **each("@ (?:한 )?주", "week_offset", _WHICH, -2),
    **each("@ 주말", "week_offset", _WHICH, -2, weekend=1),
    **each("@", "week_offset", ["금주", "차주|내주"]),
    **each("@ 달", "month_offset", _WHICH, -2),
    **each("@", "month_offset", ["이달", "내달"]),
    **each("@", "year_offset", ["재작년", "작년|지난 해", "올해|금년", "내년|다음 해", "내후년"], -2),
    **each("@(?:요일|욜)(?: 날)?", "weekday", list(_WEEKDAYS)),
    **each(r"\(@\)", "weekday", list(_WEEKDAYS)),
    **each(f"@{_A_WEEKDAY}", "which", ["이번", "다음|담", "지난|저번", "오는|돌아오는|다가오는"]),
    f"(?P<nth>{_NTH}) 번?째(?: 주)?{_A_WEEKDAY}": {},
    f"마지막(?: 주)?{_A_WEEKDAY}": {"nth": -1},
    f"(?P<nth_week>{_NTH}) 번?째 주(?!말| .요일)": {},
    r"(?P<nth_week>\d) 주차": {},
    "첫 주(?!말)": {"nth_week": 1},
    "주말": {"weekend": 1},
    "평일|주중": {"workweek": 1},
    rf"(?P<year>\d{{4}}|이천{_ONE}?십{_ONE}?) 년": {},
    f"(?P<month>{_SINO}|유|시) 월(?!요일|욜)": {},
    f"(?P<day>{_SINO}) 일(?!요일|욜|정)(?: 날)?": {},
    **each("@", "third", ["초순?|상순|월초", "중순", "하순"]),
    "월?말일?|마지막 날": {"edge": -1},
    "첫 날": {"edge": 1},
    **holidays({"새해 첫 날|신정": (1, 1), "[발밸]렌타인 데이": (2, 14), "삼일절": (3, 1)}),
    **holidays({"어린이 날": (5, 5), "어버이 날": (5, 8), "현충일": (6, 6), "광복절": (8, 15)}),
    **holidays({"개천절": (10, 3), "한글 날": (10, 9)}),
    **holidays({"크리스마스 이브": (12, 24), "크리스마스|성탄절": (12, 25)}),
    "남은|이따가?": {"after": 1, "now": 1},
}

_AMOUNTS: Words = {
    **counted(f"@{_LATER}", _N, _UNITS),
    **counted("@ 전", _N, _UNITS, -1),
    **counted(f"@{_LONG}", _N, _UNITS, prefix="for_"),
    **counted("@", _N, {"weeks": "주일", "hours": "시간", "minutes": "분"}, prefix="for_"),
    **counted(f"(?:앞으로|향후) @(?:{_LONG})?", _N, _UNITS, prefix="for_"),
    **counted(f"(?:지난|최근) @{_LONG}", _N, _UNITS, -1, "for_"),
    **counted("최근 @", _N, _UNITS, -1, "for_"),
    **anchored({"다음 날": {"days": 1}, "전날": {"days": -1}}),
    f"(?P<days>{_DAY_COUNT}){_LATER}": {},
    f"(?P<days>{_DAY_COUNT}) 전": {"days": -1},
    f"(?:앞으로 )?(?P<for_days>{_DAY_COUNT})(?:{_LONG})?": {},
    f"(?:지난|최근) (?P<for_days>{_DAY_COUNT})(?:{_LONG})?": {"for_days": -1},
    f"(?P<hours>{_N}) 시간 (?P<minutes>{_SINO}|반)(?: 분)?{_LATER}": {},
    f"(?P<for_hours>{_N}) 시간 (?P<for_minutes>{_SINO}|반)(?: 분)?(?:{_LONG})?": {},
}

_TIMES: Words = {
    "오전": {"half_day": w.AM},
    "오후": {"half_day": w.PM},
    "새벽": {"part": w.DAWN},
    "아침": {"part": w.MORNING},
    "점심(?: 시간)?": {"part": w.MIDDAY},
    "낮": {"part": w.DAYTIME},
    "저녁": {"part": w.EVENING},
    "밤": {"part": w.NIGHT},
    "심야|한밤중": {"part": w.LATE_NIGHT},
    "어젯밤|간밤|지난 밤": {"part": w.NIGHT, "day_offset": -1},
    "엊저녁": {"part": w.EVENING, "day_offset": -1},
    "지금|현재": {"now": 1},
    "(?:이|같은) 시[간각]|이맘때": {"same_time": 1},
    "정오": {"hour": 12, "exact": 1},
    "자정": {"hour": 24, "exact": 1},
    f"(?P<hour>{_N}|영) 시(?: (?P<minute>반|(?:{_SINO})(?= 분))(?: 분)?)?": {},
    f"(?P<hour>{_N}) 시 (?P<minute>{_SINO}) 분 전": {"minute": -1},
    "이?후|넘어서": {"after": 1},
    "이?전": {"before": 1},
    "까지": {"until": 1},
}

_GLUE: Words = {
    "(?:으?로)?부터|에서": {"join": w.FROM},
    "하고|이?랑|와|과|그리고": {"join": w.AND},
    "에|엔|의|은|는|을|를|이|가|으?로|요|중|쯤|경|때|정각|사이|동안|내내": {},
    "(?:하루 |온)?종일|전부|전체|전화|야|저기|근데|그럼|누구|어디": {},
    "일정|스케[줄쥴]|약속|회의|미팅|시간|계획|캘린더": {},
    "내|제|나|뭐[야예지]?|무슨|어떤|어때|어떻게|돼|되나|좀|혹시": {},
    "있(?:어|나|니|지|는지|습니까)|알려|보여|말해|확인해|줘|줄래|주세요|주실래": {},
}

KOREAN = Language({**_DAYS, **_AMOUNTS, **_TIMES, **_GLUE}, _number)
