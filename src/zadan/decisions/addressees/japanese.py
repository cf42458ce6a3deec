"""Japanese: a name is a call when it stands apart, or stands for "you" in a question or a request."""

import re

from zadan.decisions.addressees.names import script
from zadan.decisions.addressees.rules import NAME, Spot, Verdict, call_if, likely_if

_TITLE = "さ[ー〜~]*ん|ちゃ[ー〜~]*ん|く[ー〜~]*ん|さま|たん|っち|せんせい?|せんぱい|先生|先輩|部長|課長|社長|店長|博士|教授|[様君氏殿]"
_HELLO = "おはよ|こんにち[はわ]|こんばん[はわ]|はじめまして|初めまして|ただいま|おやすみ|さよう?なら|またね|やっほ|ヤッホ|久しぶり|ひさしぶり"
_COURTESY = f"{_HELLO}|ありがと|ごめん|すみません|お疲れ|おつかれ|よろしく|おめでと|おかえり|いらっしゃい|ようこそ|どうぞ"
_STOP = r"[^\wー]|[w笑]+$|$"

_SUFFIX = re.compile(rf"(?P<title> ?(?:{_TITLE}))?(?:たち|達)?[ー〜~ぁぃぅぇぉ]*")
_LISTED_AFTER = re.compile(rf"(?:(?:と|も|や|・)、?{NAME}(?:{_TITLE})?)+")
_LISTED_BEFORE = re.compile(rf"(?:{NAME}(?:{_TITLE})?(?:と|も|や|・|、))+$")
_CLAUSE_ENDED = re.compile(
    rf"(?:^|[^\wー]|[ねよわぞさあぁえぇ][ー〜]*|です|ます|ました|でした|ません|か|けど|から|ところで|ちなみに|じゃ|では|でも|"
    rf"おい|ほら|そうそう|ください|ございます|ありがとう|おはよう|ごめん|おやすみ|こんにちは|こんばんは|よろしく|お疲れ様?|おめでとう|おかえり)$"
)
_QUESTION = re.compile(r"\?|(?:[すたん]か|でしょうか|かい|どう|いかが|どうなの|どう思う)[ねー]?\W*$")
_REQUEST = re.compile(
    r"(?:ください|下さい|ちょうだい|お願い\w{0,4}|なさい|なよ|どうぞ|ほしい\w{0,3}|[聞き]きたい\w{0,3}|おいで|[番]\w{0,3}|"
    r"(?<!っ)(?<!なん)(?<!まし)[てで](?:くれ|みて)?[ねよ]?|(?:や|言|待|手伝|頑張|がんば|歌|作|送)って[ねよ]?)[ー\W]*$"
)
_HEARSAY = re.compile(
    r"らしい|そうです|だって\W*$|って(?:言|い)って|と言って|かなあ?\W*$|っけ|誰|だれ|どんな[人子]|どこ\W*$|どこ[にへ]?(?:行った|いった)"
)
_ABOUT_YOU = re.compile(
    r"^\W*$|どう|どっち|どれ|どちら|いかが|何|なに|なん|思|好き|たい|[すたん]か|ます|です|する|行く|来る|ある|いる|いい|元気|大丈夫"
)
_YOURS = re.compile(r"の(?:ご?意見|お?考え|感想|番|おすすめ|オススメ|お勧め|好きな|趣味|場合|ほう|方)")
_TO_YOU = re.compile(
    r"(?:に|へ)も?(?:質問|お願い|相談|お?聞き|伺|お尋ね)(?!まし|し[たて](?!い))|から(?:どうぞ|お願い)"
)
_GOVERNED = re.compile(
    r"[をにへ]|と(?!ころで|ても|りあえず)|から|より|まで|で(?!も|き)|だ(?!いじょ|め|いすき)|じゃ|みたい|以外|経由|[家宅]|や(?![っるりらめ])|しか|ばかり|_"
)
_OPENER = re.compile(
    rf"{_COURTESY}|どう|どこ|なに|なん|いま|これ|それ(?!ぞれ)|ちょっと|やって|きいて|おきて|あの|もう|まだ|だいじょ|すごい"
)
_ALSO_WORDS = frozenset(
    "空 光 海 花 桜 雪 月 星 風 雨 春 夏 秋 冬 愛 夢 森 林 そら さくら はな ゆき うみ".split()
)

_GREETING = re.compile(rf"\W*(?:(?:みんな|みなさん|皆さん|どうも|あ)\W*)?(?:お?(?:{_HELLO})|やあ)")
_NEW_SUBJECT = re.compile("ところで|そういえば|話は?変わ|話を変え|別の話|それはそうと|誰か|だれか")
_BACK = re.compile(
    r"それ|その|そこ|そう|そんな|もっと|詳しく|くわしく|例えば|たとえば|他に|ほかに|続き|どういう|"
    r"^(?:なんで|なぜ|どうして|でも|じゃあ|で、|うん|はい|いいえ|いや|ええ|へ[えー]|なるほど|本当|ほんと|ありがと)"
)


def judge(spot: Spot) -> Verdict:
    before = _LISTED_BEFORE.sub("", spot.before)
    titled, rest = _without_suffixes(spot.after)
    if not titled and script(spot.name[0]) == script(before[-1:]) == "kanji":
        return Verdict.MENTION
    if before.count("(") > before.count(")"):
        return Verdict.MENTION  # A stage direction.
    apart = _CLAUSE_ENDED.search(before)
    if re.match(_STOP, rest) and not _is_spaced_particle(rest):
        bare_noun = not titled and spot.name in _ALSO_WORDS and re.search(r"\w", rest)
        trails_off = not titled and not apart or rest.startswith(("・・", "...")) and before
        return call_if(apart and not trails_off and (not bare_noun or _engages(rest)))
    return _judge_in_sentence(spot.name, titled, bool(apart), rest.lstrip())


def judge_everyone(spot: Spot) -> Verdict:
    rest = spot.after.removeprefix("共").removeprefix("とも").lstrip("ー〜~")
    if not _CLAUSE_ENDED.search(spot.before.removesuffix("お")) and not asks(rest):
        return Verdict.MENTION
    counted = spot.name.endswith(("人", "り"))
    if counted and not (spot.after.startswith(("とも", "共", "は", "の意見")) or spot.before.endswith("お")):
        return Verdict.MENTION
    if re.match(_STOP, rest) or re.match(_COURTESY, rest):
        return Verdict.CALL
    if _GOVERNED.match(rest) or rest.startswith("が"):
        return likely_if(_TO_YOU.match(rest))
    return likely_if(_engages(rest) and not _HEARSAY.search(rest))


def asks(sentence: str) -> bool:
    return bool(_QUESTION.search(sentence) or _REQUEST.search(sentence))


def greets(line: str) -> bool:
    return len(line) <= 24 and bool(_GREETING.match(line))


def changes_subject(line: str) -> bool:
    return bool(_NEW_SUBJECT.search(line))


def refers_back(line: str) -> bool:
    return len(line) <= 30 and bool(_BACK.search(line))


def _without_suffixes(after: str) -> tuple[bool, str]:
    """Tell whether a name has an honorific, and give what follows it and any names listed with it."""
    suffix = _SUFFIX.match(after)
    assert suffix  # Every part of it is optional.
    rest = after[suffix.end() :]
    listed = _LISTED_AFTER.match(rest)
    return bool(suffix["title"]), rest[listed.end() :] if listed else rest


def _judge_in_sentence(name: str, titled: bool, apart: bool, rest: str) -> Verdict:
    if _TO_YOU.match(rest):
        return Verdict.LIKELY
    if topic := re.match("は(?!じめ)|も(?![うしっ])|って|なら|だったら|的には|としては", rest):
        return _judge_topic(titled, topic[0], rest[topic.end() :])
    if rest.startswith(("の", "が")) and not rest.startswith("がんば"):
        about_you = titled or _YOURS.match(rest)
        kin = re.match("の(?:こと|事|お?[母父兄姉]|[妹弟])", rest)
        return likely_if(about_you and asks(rest) and not kin and not _HEARSAY.search(rest))
    if _GOVERNED.match(rest):
        return Verdict.MENTION
    if titled:
        return call_if(apart) or likely_if(_engages(rest))
    runs_on = script(name[-1]) == script(rest[0]) or script(rest[0]) == "hiragana"
    if runs_on and not (_OPENER.match(rest) or rest.startswith(("元気", "大丈夫", "今"))):
        return Verdict.MENTION
    return likely_if(apart and _engages(rest) and not _HEARSAY.search(rest))


def _judge_topic(titled: bool, particle: str, rest: str) -> Verdict:
    if _HEARSAY.search(rest) or re.search(rf"けど、?{NAME}", rest):
        return Verdict.MENTION
    if titled:
        return likely_if(_engages(rest) or re.search(r"(?:です|ます|でした|ました)よ?ね", rest))
    if particle == "って":
        return likely_if(asks(rest) and re.search("好き|たい|ある", rest))
    return likely_if(_engages(rest) and (_ABOUT_YOU.search(rest) or not _QUESTION.search(rest)))


def _is_spaced_particle(rest: str) -> bool:
    return bool(re.match(r" (?:[はがをにのと]|です)", rest)) and not _OPENER.match(rest[1:])


def _engages(rest: str) -> bool:
    return asks(rest) or bool(re.search(_COURTESY, rest))
