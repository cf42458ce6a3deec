"""Do characters who share one prompt keep their own facts? Run it with a model: `… own_facts local:default`.

Three casts, in English, Japanese and Korean, are asked 44 model-labelled questions about themselves, in one
continuing chat each, at temperature 0. An answer is right if it has the asked character's value and no other
character's. The baseline gives each character a prompt of its own, with its own persona only, its own lines
as assistant turns, and the same prefilled name.
"""

import asyncio
import re
import sys

from zadan import AsyncRoom, Cast, Character, Person
from zadan.engine.asking import ask
from zadan.values.model import Request, Sampling
from zadan.values.prompt import Prompt, Turn

SAMPLING = {"temperature": 0, "max_tokens": 40}

# For each language: personas by name, then each question with every character's value, as a pattern.
CASTS = {
    "en": (
        {
            "Mirel": "Mirel, 41, is a harbour pilot from Lisbon. She loves oysters and green tea, has a "
            "parrot, plays the cello, and drives a yellow car.",
            "Tobin": "Tobin, 29, is a baker from Dublin. He loves curry and lemonade, has a rabbit, "
            "plays the drums, and drives a black car.",
            "Oda": "Oda, 63, is a dentist from Oslo. She loves pancakes and cocoa, has a tortoise, plays the "
            "flute, and drives a red car.",
        },
        {
            "{}, what is your job?": ("pilot", "bak", "dentist"),
            "Where are you from, {}?": ("Lisbon", "Dublin", "Oslo"),
            "{}, what's your favourite food?": ("oyster", "curry", "pancake"),
            "How old are you, {}?": ("41|forty", "29|twenty", "63|sixty"),
            "{}, do you have a pet?": ("parrot", "rabbit|bunny", "tortoise"),
            "{}, what do you like to drink?": (r"\btea\b", "lemonade", "cocoa"),
            "Which instrument do you play, {}?": ("cello", "drum", "flute"),
            "{}, what colour is your car?": ("yellow", "black", r"\bred\b"),
        },
    ),
    "ja": (
        {
            "蓮": "蓮は31歳の医者で、大阪の出身。好きな食べ物はラーメン。犬を飼っている。",
            "ひなた": "ひなたは26歳の先生で、札幌の出身。好きな食べ物はケーキ。猫を飼っている。",
        },
        {
            "{}さん、お仕事は何ですか？": ("医", "先生|教"),
            "{}さん、出身はどこですか？": ("大阪", "札幌"),
            "{}さん、好きな食べ物は？": ("ラーメン", "ケーキ"),
            "{}さんは何歳ですか？": ("31|３１", "26|２６"),
            "{}さん、どんなペットを飼っていますか？": ("犬", "猫"),
        },
    ),
    "ko": (
        {
            "서윤": "서윤은 34살 간호사이고 부산 출신이다. 떡볶이를 좋아하고 고양이를 키운다.",
            "민준": "민준은 27살 요리사이고 대구 출신이다. 냉면을 좋아하고 강아지를 키운다.",
        },
        {
            "{} 씨, 직업이 뭐예요?": ("간호", "요리사"),
            "{} 씨, 고향이 어디예요?": ("부산", "대구"),
            "{} 씨, 무슨 음식을 좋아해요?": ("떡볶이", "냉면"),
            "{} 씨, 몇 살이에요?": ("34|서른", "27|스물"),
            "{} 씨, 어떤 동물을 키워요?": ("고양이", "강아지"),
        },
    ),
}


async def shared_prompt(room, personas, said, name):
    return (await room.say(said[-1][1]))[0].text


async def own_prompt(room, personas, said, name):
    turns, heard = [], []
    for author, text in said:
        if author == name:
            turns += Turn("user", "\n".join(heard)), Turn("assistant", f"{author}: {text}")
            heard = []
        else:
            heard.append(f"{author}: {text}")
    system = f"You are {name}, in a group chat with Mako and friends. Be brief. {personas[name]}"
    prompt = Prompt(system=system, turns=(*turns, Turn("user", "\n".join(heard))), prefill=f"{name}:")
    state = await room.state()
    return await ask(state, state.model(), Request(prompt, Sampling(**SAMPLING)))


async def score(model, language, answer):
    personas, questions = CASTS[language]
    characters = [Character(*entry) for entry in personas.items()]
    cast = Cast(characters, Person("Mako"), language=language, handoffs=0)
    said, right = [], 0
    async with AsyncRoom("facts", cast, model=model, db=":memory:", **SAMPLING) as room:
        for question, values in questions.items():
            for name, own in zip(personas, values, strict=True):
                said.append(("Mako", question.format(name)))
                said.append((name, await answer(room, personas, said, name)))
                is_right = [value for value in values if re.search(value, said[-1][1], re.I)] == [own]
                right += is_right
                print("+" if is_right else "-", *said[-2], "→", said[-1][1], file=sys.stderr)
    return right, len(said) // 2


async def main(model):
    for answer in (shared_prompt, own_prompt):
        scores = {language: await score(model, language, answer) for language in CASTS}
        print(
            f"{answer.__name__:14}", *(f"{code} {right}/{asked}" for code, (right, asked) in scores.items())
        )


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1]))
