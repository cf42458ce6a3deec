"""The lines here were written for these tests and are model-labelled."""

import subprocess
import sys

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from benchmarks.addressees import read_lines, score
from zadan.decisions.addressees import addressees
from zadan.values.cast import Cast, Character

CAST = [
    *map(Character, ["Mirel", "Tobin", "Dr. Oda", "Zoë", "Will", "Hope", "Ada Quill"]),
    *map(Character, ["ひなた", "蓮", "高橋誠司", "リリー", "海", "서윤", "박준호", "하루"]),
    Character("Jonas", aliases=["Jo", "ヨナス", "요나스"]),
]

# Each line is followed by whom it calls: names, nobody, or * for everyone.
ENGLISH = """
Zoë, you there? > Zoë
ZOE! > Zoë
Mirel, what should I get Tobin for his birthday? > Mirel
How is Mirel? >
Oda, is it serious? > Dr. Oda
Dr Oda, is it serious? > Dr. Oda
Good evening Dr. Oda > Dr. Oda
I saw Dr. Oda. >
Ms. Quill, a word? > Ada Quill
what's your take ada > Ada Quill
Ｍｉｒｅｌ，ｈｅｌｌｏ > Mirel
**Mirel**, any thoughts? > Mirel
Mirel-san, are you busy? > Mirel
Hey 蓮, what do you think? > 蓮
I met 서윤 yesterday >
Mirel and Tobin, what do you think? > Mirel, Tobin
Mirel, Tobin and Jo, come here > Mirel, Tobin, Jonas
Mirel and Tobin are siblings >
Mirel, Tobin is late again > Mirel
Mirel, Tobin says hi > Mirel
Mirel, Tobin, dinner! > Mirel, Tobin
Tobin, ask Mirel what she wants > Tobin
Can you ask Mirel, Tobin? > Tobin
I talked to Mirel, Tobin and Jo. >
@Mirel what do you make of @Tobin > Mirel
write to help@mirel.example >
see https://example.org/tobin >
run `tobin, start` first >
Tobin's idea is better >
Tobin would never do that >
Tobin would you mind > Tobin
Tobin likes tea, doesn't he? >
Tobin can't swim >
tobin don't be silly > Tobin
Tobin, who is my brother, can't come >
Is that Tobin? >
Where did Tobin go? >
Do you like Tobin? >
What about Tobin? >
Have you met Tobin yet? >
I really admire Tobin. >
That was kind of you Mirel > Mirel
happy birthday mirel 🎂 > Mirel
nice one jo > Jonas
I don't think so Tobin > Tobin
So Tobin, how was the trip? > Tobin
And you, Zoë? > Zoë
The thing is, Mirel, I forgot. > Mirel
Yesterday, Mirel forgot her keys. >
Will you help me? >
Will it rain? >
Will do. >
Will, will you help me? > Will
hi will > Will
I think I will >
Hope you slept well >
Hope, did you sleep well? > Hope
There is no hope. >
He shouted, "Tobin, get down!" >
"Tobin, get down!" she said. >
*leans in* "Tobin, are you sure?" > Tobin
I turn round and say, "Mirel, run!" > Mirel
*hugs Mirel* >
Do you like Elton Tobin? >
Tobin Marsh wrote this >
Tobin, the guitarist, is late >
Tobin, my friend, how are you? > Tobin
I like my friend Tobin >
Can I call you Tobin? >
Tobin did it >
Where are you Tobin > Tobin
Does everyone in Japan eat rice? >
Everyone, should I take the job? > *
Hi everyone! > *
hey guys > *
morning all > *
Thanks, everybody. > *
What does everyone think? > *
How is everyone today? > *
What do you all think? > *
Can each of you name a film? > *
everyone say hi > *
Everyone knows that. >
I told everyone. >
Is that all? >
All right, all good. >
Those guys are funny >
My friends, who live in Leeds, are coming >
Mirel, does everyone like tea? > Mirel
Mirel, tell everyone what you saw > Mirel
Mirel and Tobin, what do you two think? > Mirel, Tobin
"""
JAPANESE = """
ひなたちゃんはどう思う？ > ひなた
蓮くん、おはよう > 蓮
蓮根が好き >
睡蓮、きれいだね >
ヒナタ、聞いてる？ > ひなた
りりーちゃん元気？ > リリー
リリ、おいで > リリー
リリースはいつ？ >
ひなたぼっこしたい？ >
高橋さん、少しよろしいですか > 高橋誠司
誠司くんの意見は？ > 高橋誠司
高橋さんに聞いてみます >
高橋さんに質問です > 高橋誠司
高橋さんのお母さんは元気？ >
Mirelさんはどう思いますか > Mirel
Tobin、ちょっと来て > Tobin
Tobinが来たよ >
ヨナスはどっちが好き？ > Jonas
ねえ蓮、ひなたってどんな人？ > 蓮
蓮、ひなたは元気？ > 蓮
蓮くん、ひなたちゃんの誕生日っていつ？ > 蓮
どう思う、蓮？ > 蓮
ありがとう蓮くん > 蓮
おはようひなた！ > ひなた
蓮はどこ？ >
蓮くんは先に帰ったよ >
蓮くんは昨日誰と会ったの？ > 蓮
蓮くんは何が好きなんだっけ？ > 蓮
ひなたちゃんは来ないらしいよ >
蓮とひなたは幼なじみです >
蓮くんとひなたちゃん、手伝って > ひなた, 蓮
海、行きたいなあ >
海が見たい >
海ちゃん、行こう > 海
母が「蓮、起きなさい」と言った >
「蓮、起きて」 > 蓮
待って蓮 > 蓮
蓮さん、すばらしい！ > 蓮
日本人はみんな寿司が好きなの？ >
みんなはどう思う？ > *
みなさん、こんにちは > *
おはようみんな！ > *
二人ともありがとう > *
みんなの意見を聞かせて > *
みんな知ってるよ >
みんなで行った店だよ >
二人で行ったの？ >
蓮、みんなは元気？ > 蓮
"""
KOREAN = """
서윤아, 뭐 해? > 서윤
서윤 씨는 어떻게 생각하세요? > 서윤
서윤이는 어떻게 생각해? > 서윤
서윤이는 어디 갔어? >
서윤이가 그랬어 >
서윤이 언니, 이거 봐 > 서윤
준호야 밥 먹었어? > 박준호
준호 형 뭐 해요? > 박준호
준호 씨 의견이 궁금해요 > 박준호
준호 씨는 누구를 제일 존경하세요? > 박준호
준호 씨는 먼저 가셨어요 >
준호한테 물어봐 >
준호는 매운 거 못 먹는대 >
준호야, 서윤이는 뭐 좋아해? > 박준호
서윤아 준호 못 봤어? > 서윤
서윤이랑 준호는 친구야 >
서윤 씨, 준호 씨, 안녕하세요 > 서윤, 박준호
고마워, 준호야 > 박준호
뭐 먹고 싶어 준호야? > 박준호
내 친구 이름은 준호야 >
Mirel 씨, 안녕하세요 > Mirel
Tobin아 뭐 해? > Tobin
Tobin이 그랬어 >
요나스, 잘 잤어? > Jonas
오늘 하루 어땠어? >
하루 종일 잤어 >
좋은 하루 보내세요 >
하루야, 일어나 > 하루
엄마가 "서윤아, 일어나"라고 했어 >
나 준호야 >
어제 준호 씨 만났어요? >
이쪽은 준호 씨. >
한국 사람들은 다들 김치 좋아해? >
다들 어떻게 생각해? > *
여러분 안녕하세요 > *
얘들아, 뭐 먹을까? > *
모두 고마워요 > *
둘 다 어떻게 생각해? > *
다들 그렇게 말하더라 >
숙제를 모두 끝냈어? >
서윤아, 다들 어디 갔어? > 서윤
"""


def called(text, cast=CAST):
    return [each.name for each in addressees(text, cast)]


@pytest.mark.parametrize("row", [row for row in (ENGLISH + JAPANESE + KOREAN).splitlines() if row])
def test_a_line_calls_those_it_speaks_to_and_not_those_it_speaks_of(row):
    text, _, wanted = row.rpartition(" >")
    names = [each.name for each in CAST] if wanted == " *" else wanted.strip().split(", ")

    assert called(text) == [name for name in names if name]


def test_a_part_that_two_names_share_calls_neither():
    cast = Cast([Character("Ada Quill"), Character("Bram Quill")])

    assert called("Quill, come here", cast) == []
    assert called("Bram, come here", cast) == ["Bram Quill"]


def test_a_name_is_never_read_as_a_pattern():
    assert called("C++ (v2), are you there?", [Character("C++ (v2)"), Character(".*")]) == ["C++ (v2)"]


def test_a_long_paste_is_read_at_its_ends_only():
    paste = "Some text. " * 50_000 + "Tobin, run! " + "Some text. " * 50_000

    assert called(f"Mirel, read this. {paste} And you, Zoë?") == ["Mirel", "Zoë"]


PIECES = ["Mirel", "蓮", "서윤", "will", "all", "みんな", "다들", "さん", "아", "and", "İ", "ß", "ﷺ", "'t"]


@example(["Mirel", " ", "'t"])
@given(st.lists(st.sampled_from([*PIECES, *" ,.?!@*'\"「」(`\n\ue000"]) | st.text(max_size=2)))
def test_any_text_calls_each_character_at_most_once_in_cast_order(pieces):
    found = addressees("".join(pieces), CAST)

    assert found == [each for each in CAST if each in found]


def test_a_language_is_loaded_only_when_a_line_needs_it():
    program = """
import sys
from zadan.decisions.addressees import addressees
from zadan.values.cast import Character
for line in ("Nice weather.", "蓮、おはよう"):
    addressees(line, [Character("蓮")])
    loaded = {name.removeprefix("zadan.decisions.addressees.") for name in sys.modules}
    print(sorted(loaded & {"english", "japanese", "korean"}))
"""
    output = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)

    assert output.stdout.splitlines() == ["[]", "['japanese']"]


@pytest.mark.parametrize("language", ["en", "ja", "ko"])
def test_the_development_lines_are_judged_well(shared, language):
    *_, f1 = score(addressees, read_lines(shared / "data" / "addressees" / f"{language}.jsonl"))

    assert f1 >= 0.92
