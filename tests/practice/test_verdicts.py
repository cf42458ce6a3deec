import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from zadan.decisions.practice import diff
from zadan.decisions.practice.verdicts import correction_of, recommended_for, trust_in
from zadan.values.room import Practice


def verdict(language, line, fix, trust="grammar", kind="form", reason="Because.", native="en"):
    answer = json.dumps({"corrected": fix, "kind": kind, "reason": reason})
    return correction_of(1, line, answer, Practice(language=language, level="A2", native=native), trust)


@pytest.mark.parametrize(
    ("language", "line", "fix", "shown"),
    [
        ("en", "my dad cook well", "My dad cooks well.", "my dad cooks well"),
        ("en", "We eat out last night!", "We ate out last night.", "We ate out last night!"),
        ("en", "She is nurse.", "She is a nurse.", "She is a nurse."),
        ("en", "What are you looking?", "What are you looking for?", "What are you looking for?"),
        ("en", "Let's go to home.", "Let's go home.", "Let's go home."),
        ("ja", "去年、海で泳ぎます", "去年、海で泳ぎました。", "去年、海で泳ぎました"),
        ("ja", "有名の店です。", "有名な店です。", "有名な店です。"),
        ("ko", "물를 주세요", "물을 주세요.", "물을 주세요"),
        ("fr", "Je suis allé à le parc.", "Je suis allé au parc.", "Je suis allé au parc."),
    ],
)
def test_the_smallest_fix_is_shown_in_the_learners_own_punctuation(language, line, fix, shown):
    correction = verdict(language, line, fix)

    assert (correction.original, correction.corrected) == (line, shown)


@pytest.mark.parametrize("trust", ["grammar", "full"])
@pytest.mark.parametrize(
    ("language", "line", "fix"),
    [
        ("en", "i dont know", "I don't know."),
        ("en", "I'm hungry now.", "I am hungry now."),
        ("en", "I like natto.", "I do not like natto."),
        ("en", "I have 2 cats.", "I have 3 cats."),
        ("en", "I like dogs.", "That is great, dogs make lovely pets!"),
        ("en", "I like dogs.", "犬が好きです。"),
        ("ja", "海へ行く。", "海に行く。"),
        ("ja", "肉を食べます。", "肉を食べません。"),
        ("ja", "肉を食べます。", "I eat meat."),
        ("ko", "배 고파", "배고파."),
        ("ko", "지금 집에 가.", "지금 집에 가요."),
    ],
)
def test_a_change_of_style_meaning_or_language_is_dropped(language, line, fix, trust):
    assert verdict(language, line, fix, trust) is None


@pytest.mark.parametrize(
    ("language", "line", "fix"),
    [
        ("en", "I did a mistake there.", "I made a mistake there."),
        ("ja", "薬を食べました。", "薬を飲みました。"),
    ],
)
def test_only_a_large_model_may_choose_another_word(language, line, fix):
    assert verdict(language, line, fix, "grammar", "word") is None
    assert verdict(language, line, fix, "full", "word").corrected == fix


@pytest.mark.parametrize(
    "answer",
    [
        "",
        "It is wrong.",
        '{"corrected": 3}',
        '{"corrected": "He runs.", "kind": "none"}',
        '{"corrected": "He r',
    ],
)
def test_an_unusable_answer_is_dropped(answer):
    assert (
        correction_of(1, "He run.", answer, Practice(language="en", level="A2", native="en"), "full") is None
    )


def test_a_reason_in_the_wrong_language_is_replaced():
    assert verdict("en", "He run fast.", "He runs fast.", "full").reason == "Because."
    assert "주어" in verdict("en", "He run fast.", "He runs fast.", "full", native="ko").reason


@pytest.mark.parametrize(
    ("language", "line", "fix", "kind", "reason"),
    [
        ("en", "We eat out last night.", "We ate out last night.", "tense", "last night is in the past"),
        ("en", "She is nurse.", "She is a nurse.", "article", "needs the article a."),
        ("en", "He is good in chess.", "He is good at chess.", "preposition", "here is at."),
        ("en", "Two city are big.", "Two cities are big.", "agreement", "cities"),
        ("en", "It is beatiful.", "It is beautiful.", "spelling", "spelt beautiful"),
        ("en", "What it is called?", "What is it called?", "order", "this order"),
        ("en", "Let's go to home.", "Let's go home.", "preposition", "to isn't needed"),
        ("ja", "来週、海で泳ぎました", "来週、海で泳ぎます", "tense", "With 来週, don't"),
        ("ja", "友達を会います", "友達に会います", "particle", "here is に."),
        ("ja", "手紙を書きてください", "手紙を書いてください", "form", "is 書いてください."),
        ("ko", "사과을 사요", "사과를 사요", "particle", "After a vowel, use 를."),
        ("ko", "식당에 먹어요", "식당에서 먹어요", "particle", "here is 에서."),
        ("ko", "날씨가 춥어요", "날씨가 추워요", "form", "추워요"),
        ("ko", "작년에 졸업해요", "작년에 졸업했어요", "tense", "작년 is in the past"),
    ],
)
def test_a_small_models_fix_is_explained_from_the_change_itself(language, line, fix, kind, reason):
    correction = verdict(language, line, fix, kind="none", reason="Nonsense.")

    assert correction.kind == kind
    assert reason in correction.reason.replace("“", "").replace("”", "")


@pytest.mark.parametrize(
    ("language", "line", "fix"),
    [
        ("en", "I walk to school.", "I walked to school."),
        ("ja", "本を読みます", "本を読みました"),
        ("ja", "ご飯食べた", "ご飯を食べた"),
        ("ko", "학교에 가요", "학교에 갔어요"),
        ("ko", "물 주세요", "물을 주세요"),
        ("ko", "집에서 공부해요", "집에서 공부를 해요"),
        ("ko", "사과를 사요", "사과을 사요"),
        ("ja", "私も食べてみたいな", "私も食べたいな"),
        ("ja", "駅から歩きます", "駅を歩きます"),
        ("ja", "東京の大学です", "東京大学です"),
        ("ja", "明日私は行きます", "私は明日行きます"),
        ("ko", "형이랑 살아요", "형과 살아요"),
        ("ko", "수영 잘 못해요", "수영 잘 모르네요"),
    ],
)
def test_a_small_models_fix_that_nothing_calls_for_is_dropped(language, line, fix):
    assert verdict(language, line, fix) is None


@given(st.text("ab 猫をたま가를에서었, .'", max_size=12), st.text("ab 猫をたま가를에서었, .'", max_size=12))
def test_whatever_the_fix_a_correction_holds_the_line_and_a_reason(line, fix):
    for language in ("en", "ja", "ko"):
        if correction := verdict(language, line, line[:6] + fix):
            assert correction.original == line != correction.corrected
            assert correction.reason


@pytest.mark.parametrize(
    ("spec", "trust"),
    [
        ("local:/models/SmolLM2-360M.gguf", "none"),
        ("ollama:qwen3:0.6b", "none"),
        ("ollama:qwen3", "grammar"),
        ("local:unsloth/Qwen3-4B-Instruct-2507-GGUF", "grammar"),
        ("ollama:llama3.3:70b", "full"),
        ("openai:gpt-4o-mini", "full"),
    ],
)
def test_a_model_is_trusted_by_its_size(spec, trust):
    assert trust_in(spec, "en") == trust
    assert trust_in(spec, "fr") == ("full" if trust == "full" else "none")
    assert trust_in(recommended_for("fr"), "fr") == "full"


LINES = st.text("ab 猫を, .!'", max_size=20)


@given(LINES, LINES)
def test_a_diff_always_holds_the_line_as_it_was_written(old, new):
    assert "".join(piece.old for piece in diff.pieces(old, new)) == old


WORDS = st.lists(st.sampled_from(["a", "cat", "is", "here"]), min_size=1, max_size=6).map(" ".join)


@given(WORDS, WORDS, st.sampled_from(["", ".", "?!"]))
def test_a_diff_leads_to_the_new_words(old, new, mark):
    assert "".join(piece.new for piece in diff.pieces(old + mark, f"{new}.")) == new + mark
