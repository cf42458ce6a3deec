"""Japanese: a name is a call when it stands apart, or stands for "you" in a question or a request."""

import re

from zadan.decisions.addressees.names import script, words
from zadan.decisions.addressees.rules import NAME, Spot, Verdict, call_if, likely_if

# Each pattern is compiled when a line first needs it.
_TITLE = (
    "(?:さ|ちゃ|く)[ー〜~ぁあ]*ん|さま|たん|っち|氏|様|君|殿|"
    "せんせい?|せんぱい|先生|先輩|部長|課長|社長|店長|博士|教授"
)
_HELLO = (
    "おはよ|こんにち[はわ]|こんばん[はわ]|はじめまして|初めまして|ただいま|やっほ|ヤッホ|"
    "久しぶり|ひさしぶり|おやすみ|さよう?なら|またね"
)
_COURTESY = (
    f"{_HELLO}|ありがと|ごめん|すみません|お疲れ|おつかれ|よろしく|おめでと|おかえり|"
    "いらっしゃい|ようこそ|どうぞ"
)
_STOP = r"[^\wー]|[w笑]+$|$"
_SUFFIX = rf"(?: ?(?:{_TITLE}))?(?:たち|達)?[ー〜~ぁぃぅぇぉ]*"
_LISTED_AFTER = rf"(?:[ともや・]、?{NAME}(?:{_TITLE})?)+"
_LISTED_BEFORE = rf"(?:{NAME}(?:{_TITLE})?[ともや・、])+$"
_CLAUSE_ENDED = (
    r"(?:^|[^\wー]|[ねよわぞさあぁえぇか][ー〜]*|[でま]す|[でま]した|ません|けど|から|ください|"
    r"ところで|ちなみに|じゃ|で[はも]|おい|ほら|そうそう|さすが|[張ば]れ|[待ま]って|どう\w{0,3}の|"
    rf"(?:{_COURTESY})(?:う|なさい|様|さま)?[ー〜]*)$"
)
_QUESTION = r"\?|(?:[すたんうの]か|かい|どう|いかが|どうなの|どう思う)[ねー]?\W*$"
_REQUEST = (
    r"(?:ください|下さい|ちょうだい|なさい|なよ|[しめきね]ろよ?|どうぞ|おいで|(?:(?<!よろしく)お願い|ほしい|[聞き]きたい|番)\w{0,4}|"
    r"(?<!っ)(?<!なん)(?<!まし)(?<!の)[てで](?:くれ)?[ねよ]?|[や言待伝張ば歌作送]って[ねよ]?)[ー\W]*$"
)
_OF_SOMEONE_ELSE = (
    r"(?<![ば晴い愛])らしい|そうです|(?:だ|ない|る|た)ってさ?\W*$|(?:って|と)[言い]ってた|かなあ?\W*$|"
    r"^(?:誰|だれ)(?:\W|なの|です)|どんな[人子]|どこ\W*$|どこ[にへ]?[行い]った|[見み](?:なかった|ませんでした)"
)
_ABOUT_YOU = (
    r"^\W*$|ど[うれのん]|どっち|どちら|いかが|何|な[にん]|いつ|思|好き|たい|[すたん]か|[まで]す|まし|"
    r"[すくるう]の?\?|いい|元気|大丈夫"
)
_YOURS = r"の(?:ご?意見|お?考え|感想|番|おすすめ|オススメ|お勧め|好きな|趣味|場合|ほう|方)"
_TO_YOU = r"[にへ]も?(?:質問|お願い|相談|お?聞き|伺|お尋ね)(?!まし|し[たて](?!い))|から(?:どうぞ|お願い)"
_GOVERNED = (
    r"[をにへ家宅_]|と(?!ころで|ても|りあえず)|から|より|まで|で(?!も|き)|だ(?!いじょ|め|いすき)|"
    r"じゃ|みたい|以外|経由|や(?![っるりらめ])|しか|ばかり"
)
_OPENER = (
    rf"{_COURTESY}|ど[うこ]|な[にん]|いま|これ|それ|ちょっと|やって|きいて|おきて|あの|もう|まだ|"
    "だいじょ|すごい|元気|大丈夫|今|お前|あなた|早く"
)
_ALSO_WORDS = words("空 光 海 花 桜 雪 月 星 風 雨 春 夏 秋 冬 愛 夢 森 林 そら さくら はな ゆき うみ")

_SMALL_TALK = (
    rf"{_COURTESY}|やあ|どうも|元気|調子|どう|お願い|ござい|[でま]す|なさい|"
    r"[おしうかはねよあーw〜\W]"
)
_NEW_SUBJECT = "ところで|そういえば|話は?変わ|話を変え|別の話|それはそうと|誰か|だれか"
_POINTS_BACK = (
    r"そ[れのこう]|そんな|もっと|詳しく|くわしく|例えば|たとえば|他に|ほかに|続き|どういう|"
    r"^(?:なんで|なぜ|どうして|でも|じゃあ|で、|うん|はい|いいえ|いや|ええ|へ[えー]|"
    r"なるほど|本当|ほんと|ありがと)"
)


def judge(spot: Spot) -> Verdict:
    before = re.sub(_LISTED_BEFORE, "", spot.before)
    titled, rest = _without_suffixes(spot.after)
    if not titled and script(spot.name[0]) == script(before[-1:]) == "kanji":
        return Verdict.MENTION
    if before.count("(") > before.count(")"):
        return Verdict.MENTION  # A stage direction.
    apart = bool(re.search(_CLAUSE_ENDED, before))
    if not re.match(_STOP, rest) or _is_spaced_particle(rest):
        return _judge_in_sentence(spot.name, titled, apart, rest.lstrip())
    if before and rest.startswith(("・・", "...")):
        return Verdict.MENTION  # Musing about someone.
    if not titled and spot.name in _ALSO_WORDS and re.search(r"\w", rest):
        return call_if(apart and _engages(rest))
    return call_if(apart and not re.search(r"(?:ってさ|(?<![ば晴い愛])らしい[よね]?)\W*$", rest))


def judge_everyone(spot: Spot) -> Verdict:
    rest = spot.after.removeprefix("共").removeprefix("とも").lstrip("ー〜~")
    if not re.search(_CLAUSE_ENDED, spot.before.removesuffix("お")) and not asks(rest):
        return Verdict.MENTION
    if spot.before.endswith("は") or (spot.name == "皆" and script(spot.after[:1]) == "kanji"):
        return Verdict.MENTION  # "All of them", or part of a longer word.
    counted = spot.name.endswith(("人", "り"))
    if counted and not (spot.after.startswith(("とも", "共", "は", "の意見")) or spot.before.endswith("お")):
        return Verdict.MENTION
    if re.match(_STOP, rest) or re.match(_COURTESY, rest):
        return Verdict.CALL
    if re.match(_GOVERNED, rest) or rest.startswith("が"):
        return likely_if(re.match(_TO_YOU, rest))
    return likely_if(_engages(rest) and not re.search(_OF_SOMEONE_ELSE, rest))


def asks(sentence: str) -> bool:
    return bool(re.search(_QUESTION, sentence) or re.search(_REQUEST, sentence))


def greets(line: str) -> bool:
    rest = re.sub(f"みんな|みなさん|皆さん|{_SMALL_TALK}", "", line)
    return len(rest) <= 1 and bool(re.search(f"{_HELLO}|やあ", line))


def changes_subject(line: str) -> bool:
    return bool(re.search(_NEW_SUBJECT, line))


def refers_back(line: str) -> bool:
    return len(line) <= 30 and bool(re.search(_POINTS_BACK, line))


def _without_suffixes(after: str) -> tuple[bool, str]:
    """Tell whether a name has an honorific, and give what follows it and any names listed with it."""
    rest = re.sub(f"^{_SUFFIX}(?:{_LISTED_AFTER})?", "", after)
    return bool(re.match(f" ?(?:{_TITLE})", after)), rest


def _judge_in_sentence(name: str, titled: bool, apart: bool, rest: str) -> Verdict:
    if re.match(_TO_YOU, rest):
        return Verdict.LIKELY
    if topic := re.match("は(?!じめ)|も(?![うしっち])|って|なら|だったら|的には|としては", rest):
        return _judge_topic(titled, topic[0], rest[topic.end() :])
    if rest.startswith(("の", "が")) and not rest.startswith("がんば"):
        about_you = titled or re.match(_YOURS, rest)
        kin = re.match("の(?:こと|事|お?[母父兄姉]|[妹弟])", rest)
        return likely_if(about_you and asks(rest) and not kin and not re.search(_OF_SOMEONE_ELSE, rest))
    if re.match(_GOVERNED, rest):
        return Verdict.MENTION
    if titled:
        is_subject = re.search(_OF_SOMEONE_ELSE, rest) or rest.endswith(("・・・", "..."))
        return Verdict.MENTION if is_subject else call_if(apart) or likely_if(_engages(rest))
    runs_on = script(name[-1]) == script(rest[0]) or script(rest[0]) == "hiragana"
    if runs_on and not re.match(_OPENER, rest):
        return Verdict.MENTION
    return likely_if(apart and _engages(rest) and not re.search(_OF_SOMEONE_ELSE, rest))


def _judge_topic(titled: bool, particle: str, rest: str) -> Verdict:
    if re.search(_OF_SOMEONE_ELSE, rest) or re.search(rf"けど、?{NAME}", rest):
        return Verdict.MENTION
    if titled:
        return likely_if(_engages(rest) or re.search(r"(?:です|ます|でした|ました)よ?ね", rest))
    if particle == "って":
        return likely_if(asks(rest) and re.search("好き|たい|ある", rest))
    return likely_if(_engages(rest) and (re.search(_ABOUT_YOU, rest) or not re.search(_QUESTION, rest)))


def _is_spaced_particle(rest: str) -> bool:
    return bool(re.match(r" (?:[はがをにのと]|です)", rest)) and not re.match(_OPENER, rest[1:])


def _engages(rest: str) -> bool:
    return asks(rest) or bool(re.search(_COURTESY, rest))
