import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from zadan import InvalidInput, ModelError, NotFound
from zadan.features import practice
from zadan.features.practice import readings as reading_module
from zadan.features.practice.readings import readings


async def test_a_translation_is_asked_for_once_and_stays_out_of_the_chat(room, open_room, model):
    model.help = '"Nice. Will you go by train?"'
    await room.say("こんにちは")
    before = await room.messages()

    assert await practice.translate(room) == "Nice. Will you go by train?"
    assert await practice.translate(open_room(), f"#{before[-1].id}") == "Nice. Will you go by train?"

    [request] = model.asked("help")
    assert model.reply in str(request.prompt)
    assert await room.messages() == before
    assert "Nice" not in str(await room.prompt("蓮"))


async def test_how_to_say_something_sends_nothing(room, model):
    model.help = "電車に乗り遅れました。"

    assert await practice.how_to_say(room, "I missed the train") == model.help
    assert await room.messages() == []


async def test_an_answer_in_the_wrong_language_is_neither_shown_nor_kept(room, model):
    model.help = "I missed the train."
    with pytest.raises(ModelError, match="right language"):
        await practice.how_to_say(room, "I missed the train")

    model.help = "遅れました。"
    assert await practice.how_to_say(room, "I missed the train") == "遅れました。"


async def test_hints_are_bare_lines_in_the_language(room, model):
    model.help = "Here are three:\n1. 「はい、電車です。」\n\n- いいえ。\n3) Maybe.\n- いいえ。"
    await room.say("こんにちは")

    assert await practice.hints(room) == ["はい、電車です。", "いいえ。"]


async def test_a_word_is_explained_as_it_was_used(room, model):
    await room.say("こんにちは")

    assert await practice.explain(room, "電車") == "Help."
    assert model.reply in str(model.asked("help")[0].prompt)


async def test_help_that_cannot_be_given_says_why(room, open_room):
    with pytest.raises(InvalidInput, match="haven't said anything"):
        await practice.hints(room)
    with pytest.raises(NotFound):
        await practice.translate(room, 99)
    with pytest.raises(InvalidInput, match="too long"):
        await practice.how_to_say(room, "word " * 5000)
    with pytest.raises(InvalidInput, match="--native"):
        await practice.translate(open_room("same", practice="en"))
    with pytest.raises(InvalidInput, match="--practice"):
        await practice.translate(open_room("plain"))


@pytest.mark.parametrize(
    "expected",
    [
        "昨日(きのう)、私(わたし)は食(た)べ物(もの)を買(か)った。",
        "明日(あした)は一人(ひとり)で日本(にほん)へ行(い)きます。",
        "お母(かあ)さん、何(なに)を飲(の)む？ コーヒー ☕",
        "4月1日の四時(よじ)に10分だけ",
    ],
)
def test_furigana_sits_on_the_kanji_and_is_left_off_where_in_doubt(expected):
    pytest.importorskip("sudachipy")
    text = "".join(part.partition("(")[0] for part in expected.split(")"))

    rubies = readings(text, "ja")

    assert (
        "".join(f"{each.text}({each.reading})" if each.reading else each.text for each in rubies) == expected
    )


def test_without_the_dictionary_furigana_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "sudachipy", None)
    reading_module._tokenizer.cache_clear()

    with pytest.raises(InvalidInput, match=r"\.\[japanese\]"):
        readings("猫", "ja")


ROMANISED = """
감사합니다 gamsahamnida 같이 gachi 신라 silla 종로 jongno 독립 dongnip 좋아요 joayo 좋고 joko 좋네요 jonneyo
괜찮아요 gwaenchanayo 읽어요 ilgeoyo 읽고 ilgo 닭고기 dakgogi 값이 gapsi 많다 manta 입학 iphak 못해요 motaeyo
맛없어요 madeopseoyo 맛있어요 masisseoyo 설날 seollal 묻히다 muchida 월요일 woryoil 목요일 mogyoil 필요 piryo
강아지 gangaji 밟다 bapda 잡혀 japyeo 싫어요 sireoyo 꽃잎 kkonnip
""".split()  # noqa: SIM905


def test_korean_is_romanised_as_it_is_said():
    found = [each.reading for each in readings(", ".join(ROMANISED[::2]), "ko") if each.reading]

    assert found == ROMANISED[1::2]


@given(st.text(st.characters(min_codepoint=0xAC00, max_codepoint=0xD7A3) | st.sampled_from(" .a漢")))
def test_any_korean_keeps_its_text_and_is_read_in_latin_letters(text):
    rubies = readings(text, "ko")

    assert "".join(each.text for each in rubies) == text
    assert all(each.reading.isascii() for each in rubies)


@given(st.text("今日一人三本何を食べ物アー。 \n1０々ヶ㍿😀", max_size=30))
def test_any_japanese_keeps_its_text(text):
    pytest.importorskip("sudachipy")

    assert "".join(each.text for each in readings(text, "ja")) == text
