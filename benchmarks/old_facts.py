"""Is a fact told 200 messages ago answered correctly? Run it with a model: `… old_facts local:default`.

The person tells 24 model-labelled facts, 200 lines of small talk follow, and then each is asked about, at
temperature 0 in a 2,048-token prompt. Every answer is undone before the next question. The chat is appended,
not generated, so `auto` has no summary here and rests on recall alone.
"""

import itertools
import re
import sys

from zadan import Room

FACTS = [
    ("My dog is called Pancake.", "what is my dog called?", "Pancake"),
    ("My sister moved to Lisbon last spring.", "where did my sister move to?", "Lisbon"),
    ("I'm allergic to walnuts.", "do you remember what I'm allergic to?", "walnut"),
    ("I work as a radiologist.", "what do I work as?", "radiolog"),
    ("My birthday is on the 9th of March.", "when is my birthday?", "March"),
    ("I hid the spare key under the blue pot.", "where is the spare key?", r"\bpot\b"),
    ("I bought an orange bicycle.", "what colour was the bicycle I bought?", "orange"),
    ("My boss is named Henrietta.", "what's my boss's name?", "Henrietta"),
    ("I'm learning to play the oboe.", "which instrument am I learning?", "oboe"),
    ("I broke my wrist skiing in 2019.", "what did I break when I was skiing?", "wrist"),
    ("My favourite film is Casablanca.", "what's my favourite film?", "Casablanca"),
    ("Our flight leaves from gate 47.", "which gate does our flight leave from?", "47"),
    ("My grandmother taught me to make dumplings.", "what did my grandmother teach me?", "dumpling"),
    ("I grow radishes on my balcony.", "what do I grow on my balcony?", "radish"),
    ("I studied geology at university.", "what did I study at university?", "geolog"),
    ("I lent my tent to Priya.", "who has my tent?", "Priya"),
    ("うちの猫の名前はきなこです。", "うちの猫の名前、覚えてる？", "きなこ|Kinako"),
    ("兄は仙台に住んでいます。", "私の兄はどこに住んでいるんだっけ？", "仙台|Sendai"),
    ("先月、赤い傘をなくしました。", "私が先月なくしたものは何だっけ？", "傘|umbrella"),
    ("毎週火曜日に水泳を習っています。", "私が水泳を習っているのは何曜日だっけ？", "火曜|Tuesday"),
    ("제 고향은 여수예요.", "제 고향이 어디라고 했죠?", "여수|Yeosu"),
    ("제 차는 초록색이에요.", "제 차가 무슨 색이었죠?", "초록|green"),
    ("어머니는 꽃집을 하세요.", "우리 어머니가 무슨 일을 하신다고 했죠?", "꽃|flower"),
    ("저는 오이를 못 먹어요.", "제가 못 먹는 게 뭐였죠?", "오이|cucumber"),
]
SUBJECTS = [
    "The weather",
    "This coffee",
    "The music here",
    "That new park",
    "The traffic",
    "This week",
    "The market",
]
VERDICTS = ["is lovely today", "could be better", "keeps surprising me", "is the same as ever", "feels slow"]


def fill(room):
    for told, _, _ in FACTS:
        room.append("User", told)
        room.append("Emily", "Oh, really?")
    small_talk = itertools.cycle(itertools.product(VERDICTS, SUBJECTS))
    for author in itertools.islice(itertools.cycle(["User", "John", "Emily"]), 200):
        verdict, subject = next(small_talk)
        room.append(author, f"{subject} {verdict}, if you ask me.")


def score(model, memory):
    options = {"memory": memory, "context": 2048, "temperature": 0, "max_tokens": 40}
    with Room("facts", "friends", model=model, db=":memory:", **options) as room:
        fill(room)
        in_prompt = right = 0
        for told, question, expected in FACTS:
            in_prompt += told in str(room.prompt("Emily", f"@Emily {question}"))
            answer = room.say(f"@Emily {question}")[0].text
            room.undo()
            is_right = bool(re.search(expected, answer, re.I))
            right += is_right
            print("+" if is_right else "-", question, "→", answer, file=sys.stderr)
    print(f"{memory:10} in the prompt {in_prompt}/{len(FACTS)}, answered {right}/{len(FACTS)}")


if __name__ == "__main__":
    for mode in ("auto", "window:14"):
        score(sys.argv[1], mode)
