"""How much of what a question needs reaches the prompt, and what recall costs in ordinary talk.

Everything goes through `Room`, with data from `$ZADAN_TEST_DATA/data`, whose READMEs credit the sources.

- LoCoMo: each conversation is appended, and each question of categories 1-4 is put to `room.prompt` with
  4,096 tokens. The score is the mean share of a question's evidence turns that the prompt holds in full.
  Weights were tuned on these conversations, so others may score a little lower.
- Japanese and Korean: the model-labelled facts of data/recall.toml are shuffled among lines that share
  their words and the lines of the addressee set, and asked for with 2,048 tokens. One author wrote the
  facts and the rules, so even the untuned half flatters the rules.
- Talk: LoCoMo is replayed, one turn as the person's line and the next as the reply. A request's re-read
  tokens are those after the longest start that it shares with one of the last few, summaries included.

Each is set beside the `summary` mode, which is the same without recall.
"""

import json
import os
import random
import sys
import tomllib
from collections import deque
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from statistics import mean

from tests.support.scripted import ScriptedModel
from zadan import Character, Room
from zadan.decisions.tokens import count_tokens

FACTS = Path(__file__).parent / "data" / "recall.toml"
MODES = ("auto", "summary")
LISTENER = "Ines"
SUMMARY = "They caught up on work, family and plans. " * 12


def data_folder():
    return Path(os.environ.get("ZADAN_TEST_DATA") or sys.exit("Set ZADAN_TEST_DATA first."), "data")


def conversations():
    return json.loads((data_folder() / "locomo" / "dev.json").read_bytes())


def scored_questions(conversation):
    """Give each question with the texts of its evidence."""
    texts = {turn["id"]: turn["text"] for turn in conversation["turns"]}
    return [
        (each["question"], [texts[turn] for turn in each["evidence"]])
        for each in conversation["questions"]
        if each["category"] < 5 and each["evidence"]
    ]


def open_room(names, context, mode="auto", model=None, db=":memory:"):
    cast = [Character(name, "An old friend.", memory=mode) for name in names]
    return Room("benchmark", cast, model=model or ScriptedModel(), db=db, context=context)


def append_turns(room, turns):
    for turn in turns:
        room.append(turn["author"], turn["text"], at=datetime.fromisoformat(turn["at"]).replace(tzinfo=UTC))


def share_found(room, name, question, evidence):
    prompt = str(room.prompt(name, question))
    return mean(text in prompt for text in evidence)


def locomo(mode):
    shares = []
    for conversation in conversations():
        with open_room(conversation["speakers"], 4096, mode) as room:
            append_turns(room, conversation["turns"])
            name = conversation["speakers"][0]
            shares += [share_found(room, name, *asked) for asked in scored_questions(conversation)]
    return mean(shares)


def facts(language, mode):
    """Give the share found of each half, and the share of small talk that recalls something."""
    written = tomllib.loads(FACTS.read_text(encoding="utf-8"))[language]
    others = (data_folder() / "addressees" / f"{language}.jsonl").read_bytes().splitlines()
    chatter = [frame.format(topic) for frame in written["frames"] for topic in written["topics"]]
    chatter += [json.loads(line)["text"] for line in others]
    dice = random.Random(0)
    dice.shuffle(chatter)
    old = chatter[100:] + [fact for fact, _ in written["tuning"] + written["untuned"]]
    dice.shuffle(old)
    told = set(old) - set(chatter)
    with open_room([LISTENER], 2048, mode) as room:
        for hours, text in enumerate(old + chatter[:100]):
            author = "User" if text in told else dice.choice(["User", LISTENER])
            room.append(author, text, at=datetime(2025, 1, 1, tzinfo=UTC) + timedelta(hours=hours))
        return {
            f"{half} facts found": mean(
                share_found(room, LISTENER, ask, [fact]) for fact, ask in written[half]
            )
            for half in ("tuning", "untuned")
        } | {
            "small talk that recalls": mean(
                "recalled" in room.prompt(LISTENER, text).sections for text in written["small_talk"]
            )
        }


def reread_in_talk(mode):
    tokens = replies = 0
    for conversation in conversations():
        turns = deque(turn["text"] for turn in conversation["turns"])
        model = ScriptedModel(partial(answer, turns))
        with open_room(conversation["speakers"][1:], 4096, mode, model) as room:
            while len(turns) > 1:
                replies += len(room.say(turns.popleft()))
        tokens += reread(model.prompts)
    return tokens / replies


def answer(turns, request):
    return SUMMARY if request.background else turns.popleft()


def reread(prompts):
    tokens = 0
    for number, prompt in enumerate(prompts):
        earlier = prompts[max(0, number - 3) : number]
        starts = [os.path.commonprefix([prompt, each]) for each in earlier]  # noqa: RUF071 (not paths)
        tokens += count_tokens(prompt[max(map(len, starts), default=0) :])
    return tokens


def measure(mode):
    figures = {"LoCoMo evidence found": locomo(mode)}
    for language in ("ja", "ko"):
        figures |= {f"{language}: {name}": value for name, value in facts(language, mode).items()}
    return figures | {"tokens re-read a reply in talk": reread_in_talk(mode)}


def main():
    with_recall, without = map(measure, MODES)
    print(f"{'':32}{'recall':>9}{'none':>9}")
    for name, value in with_recall.items():
        print(f"{name:32}{value:9.3f}{without[name]:9.3f}")


if __name__ == "__main__":
    main()
