"""Everyday words that stand in for each other: irregular forms, other spellings and near synonyms."""

from collections.abc import Iterable
from functools import cache

from zadan.decisions.recall.cues import cues
from zadan.decisions.terms import runs, stems

_ENGLISH = """
    buy bought purchase, go went gone, get got, make made, take took taken, give gave given, meet met,
    see saw seen, eat ate eaten, drink drank, win won, lose lost, find found, write wrote written, run ran,
    begin began start, teach taught, bring brought, catch caught, keep kept, leave left, hide hid hidden,
    sell sold, pay paid, send sent, spend spent, build built, break broke broken, drive drove,
    fly flew flight, grow grew, draw drew, sing sang, swim swam, wear wore, speak spoke, choose chose,
    feel felt, hear heard, sleep slept, ride rode, lend lent borrow, steal stole stolen, fall fell,
    die died death, born birthday, name called, job work career profession occupation, live move,
    kid child children son daughter, mother mom mum, father dad, grandmother grandma, grandfather grandpa,
    sibling brother sister, wife husband spouse partner married wedding, pet dog cat, dog puppy pup,
    cat kitten, car vehicle, movie film, book novel read, photo picture pic photograph,
    trip travel visit vacation holiday, favorite favourite fave fav, color colour, allergy allergic,
    fear afraid scared, age old, house home apartment, school college university, food dish meal,
    shop store, friend buddy, hometown born grew raised,
    injury injured hurt, tournament tourney competition contest
"""
_UNSPACED = """
    猫 ネコ, 犬 イヌ, 卵 タマゴ 玉子, 車 クルマ, 鍵 カギ, 名前 ナマエ, 仕事 職業 働 勤, 住 引越,
    出身 故郷 地元 実家 育, 母 ママ, 父 パパ, 祖母 バアチャン, 祖父 ジイチャン, 妻 奥 嫁, 夫 旦那 主人,
    子供 息子 娘, 誕生日 生, 歳 才 年齢, 嫌 苦手, 好 好物, ペット 飼, 旅行 旅, 本 小説, 歌 曲, 携帯 スマホ,
    値段 円, 개 강아지 반려견, 고양이 냥이, 차 자동차, 계란 달걀, 열쇠 키, 엄마 어머니, 아빠 아버지,
    아내 와이프, 남편 신랑, 아이 아들 딸, 직업 직장 회사 일, 고향 출신 태어나, 생일 생신 태어나, 나이 살,
    색 색깔, 책 소설, 노래 곡, 휴대폰 핸드폰 폰, 반려동물 키우 키워, 가격 값 원
"""


def kin(terms: Iterable[str]) -> set[str]:
    """Return the terms of the words that may stand in for any of these."""
    return {other for term in terms for group in _groups(term.isascii()) if term in group for other in group}


@cache
def _groups(english: bool) -> list[set[str]]:
    if english:
        return [set(stems(group.split())) for group in _ENGLISH.split(",")]
    return [{term for word in runs(group) for term in _leading(word)} for group in _UNSPACED.split(",")]


def _leading(word: str) -> list[str]:
    weights = cues(word)
    return [term for term, weight in weights.items() if weight == max(weights.values())]
