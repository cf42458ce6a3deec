"""Japanese words for dates and times."""

from zadan.decisions.dates import words as w
from zadan.decisions.dates.words import Language, Words, anchored, counted, each, holidays, positional

_DIGITS = {digit: value for value, digit in enumerate("〇一二三四五六七八九")} | {"零": 0}
_POWERS = {"十": 10, "百": 100, "千": 1000}
_REIWA_ZERO = 2018


def _number(text: str) -> int:
    if text.startswith("令和"):
        return _REIWA_ZERO + _number(text[2:].strip())
    return 30 if text == "半" else positional(text, _DIGITS, _POWERS)


_N = r"\d+|[〇零一二三四五六七八九十百千]+"
_WEEKDAYS = "月火水木金土日"
_A_WEEKDAY = f"(?= [{_WEEKDAYS}]曜| 週末| 土日)"
_UNITS = {"years": "年", "months": "[かヶヵカケ箇]月", "weeks": "週間?", "days": "日"}
_UNITS |= {"hours": "時間", "minutes": "分"}
_LATER = "(?:後|先|あと)"

_DAYS: Words = {
    **each(
        "@", "day_offset", ["一昨昨日|一昨々日|さきおととい", "一昨日|おととい|おとつい", "昨日|きのう"], -3
    ),
    **each("@", "day_offset", ["今日|きょう|本日", "明日|あした|あす", "明後日|あさって"]),
    "明々後日|明明後日|しあさって": {"day_offset": 3},
    **each("@週", "week_offset", ["先々|先先", "先", "今", "来", "再来"], -2),
    **each("@週末", "week_offset", ["先々|先先", "先", "今", "来", "再来"], -2, weekend=1),
    **each(
        "@",
        "week_offset",
        ["せんしゅう|前の週(?!末)", "こんしゅう", "らいしゅう|次の週(?!末)|次週|翌週", "さらいしゅう"],
        -1,
    ),
    **each("@月", "month_offset", ["先々|先先", "先", "今", "来", "再来"], -2),
    **each("@", "year_offset", ["一昨年|おととし", "去年|昨年", "今年|ことし", "来年", "再来年"], -2),
    **each("@曜日?", "weekday", list(_WEEKDAYS)),
    **each(r"\(@\)", "weekday", list(_WEEKDAYS)),
    f"この{_A_WEEKDAY}": {"which": w.THIS},
    f"(?:次|今度|つぎ|こんど)の{_A_WEEKDAY}": {"which": w.FOLLOWING},
    f"(?:この前|この間|前)の{_A_WEEKDAY}": {"which": w.PRECEDING},
    f"第(?P<nth>{_N}){_A_WEEKDAY}": {},
    f"(?:最終|最後の){_A_WEEKDAY}": {"nth": -1},
    "週末|土日": {"weekend": 1},
    "平日": {"workweek": 1},
    "週明け": {"weekday": 0, "which": w.FOLLOWING},
    rf"(?P<year>令和 (?:{_N})|\d{{4}}|[二一][〇零一二三四五六七八九十百千]{{1,6}}) 年": {},
    f"(?P<month>{_N}) 月": {},
    f"(?P<day>{_N}) 日": {},
    **each("@", "third", ["上旬|初旬|月?初め?|はじめ|頭", "中旬|半ば", "下旬"]),
    "月?末日?|最終日": {"edge": -1},
    "初日": {"edge": 1},
    f"第?(?P<nth_week>{_N}) 週目?": {},
    "の週(?!末|明け)": {"week_of": 1},
    **holidays({"元日|元旦": (1, 1), "建国記念の?日": (2, 11), "バレンタイン(?:デー)?": (2, 14)}),
    **holidays({"ひな祭り": (3, 3), "昭和の日": (4, 29), "憲法記念日": (5, 3), "みどりの日": (5, 4)}),
    **holidays({"(?:こども|子供)の日": (5, 5), "七夕": (7, 7), "山の日": (8, 11), "ハロウィー?ン": (10, 31)}),
    **holidays({"文化の日": (11, 3), "勤労感謝の日": (11, 23), "クリスマス・?イ[ブヴ]": (12, 24)}),
    **holidays({"クリスマス": (12, 25), "大晦日|大みそか|おおみそか": (12, 31)}),
    "(?:正月)?[三3][がヶ]日": {"month": 1, "day": 1, "for_days": 3},
    "年内": {"year_offset": 0, "after": 1, "now": 1},
    "残り|この後|このあと": {"after": 1, "now": 1},
}

_AMOUNTS: Words = {
    **counted(f"@{_LATER}", _N, _UNITS),
    **anchored(counted(f"の@{_LATER}", _N, _UNITS)),
    **anchored(counted("の@前", _N, _UNITS, -1)),
    **anchored({"翌日|次の日(?!曜)": {"days": 1}, "前日|の?前の日(?!曜)": {"days": -1}}),
    **counted("あと@で?", _N, _UNITS),
    **counted("@前", _N, _UNITS, -1),
    **counted("@(?:間|以内)", _N, _UNITS, prefix="for_"),
    **counted("@", _N, {"weeks": "週間", "hours": "時間", "minutes": "分"}, prefix="for_"),
    **counted("(?:今後|向こう|これから)@間?", _N, _UNITS, prefix="for_"),
    **counted("(?:過去|ここ|直近)@間?", _N, _UNITS, -1, "for_"),
    f"(?P<hours>{_N})時間(?P<minutes>{_N}|半)分?{_LATER}": {},
    f"(?P<for_hours>{_N})時間(?P<for_minutes>{_N}|半)分?": {},
    "半年後": {"months": 6},
}

_TIMES: Words = {
    "午前中?|ごぜん(?:ちゅう)?": {"half_day": w.AM},
    "午後|ごご": {"half_day": w.PM},
    "早朝|未明|明け方": {"part": w.DAWN},
    "朝方?|あさ|朝一番?|朝イチ": {"part": w.MORNING},
    "お?昼(?:休み|時|どき)?|お?ひる|ランチ(?:タイム)?": {"part": w.MIDDAY},
    "昼間|日中": {"part": w.DAYTIME},
    "昼過ぎ|昼すぎ": {"part": w.AFTERNOON},
    "夕方|ゆうがた": {"part": w.DUSK},
    "夜間?|晩|よる": {"part": w.NIGHT},
    "深夜|夜中": {"part": w.LATE_NIGHT},
    "今朝|けさ": {"part": w.MORNING, "day_offset": 0},
    "明朝": {"part": w.MORNING, "day_offset": 1},
    **each("@", "day_offset", ["昨夜|昨晩|ゆうべ|夕べ", "今夜|今晩|こんや", "明晩"], -1, part=w.NIGHT),
    "今|いま|現在": {"now": 1},
    "これから": {"now": 1, "after": 1},
    "(?:この|今の|同じ)時[間刻]|今頃|今ごろ": {"same_time": 1},
    "正午": {"hour": 12, "exact": 1},
    f"(?P<hour>{_N}) 時(?: (?P<minute>半|(?:{_N})(?= 分))(?: 分)?)?": {},
    f"(?P<hour>{_N}) 時 (?P<minute>{_N}) 分前": {"minute": -1},
    "以降|以後|の後|のあと": {"after": 1},
    "以前|より前|の前": {"before": 1},
    "までに?|迄": {"until": 1},
}

_GLUE: Words = {
    "から|より": {"join": w.FROM},
    "と": {"join": w.AND},
    "の|に|は|を|で|が|って|中|ごろ|頃|くらい|ぐらい|あたり|ちょうど|の間|にかけて|いっぱい": {},
    "終日|[1一]日中|丸[1一]日|(?:(?<=[^0-9月]日)|(?<=曜))[1一]日(?![後前間])|どこか|のうち": {},
    "ご?予定|スケジュール|カレンダー|用事": {},
    "会議|打ち?合わ?せ|ミーティング|約束|私|僕|俺|について|暇|ひま|ヒマ": {},
    "どこ|誰|だれ|ねえ|あの|えっと|ちなみに|ところで|じゃあ": {},
    "何か?|なにか?|なん|どう|どんな|空いて|入って|なって": {},
    "教えて|おしえて|見せて|確認して|知りたい|ください|くれ|もらえ|お願いし": {},
    "あり?|あった|い?る|い?ます|です|だ|っけ": {},
    "(?:か|かな|ね|よ)(?=[?。!]|$)": {},
}

JAPANESE = Language({**_DAYS, **_AMOUNTS, **_TIMES, **_GLUE}, _number)
