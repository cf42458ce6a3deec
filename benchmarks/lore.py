"""What a lorebook of 5,000 entries adds to building a prompt.

The book is generated: three keys an entry (a word, a phrase, and a Japanese or Korean word) and
about 50 tokens of content. Each of 300 turns adds a new line, one in three of which holds a key,
so no call is answered from a cache alone. Times are the process's CPU time per turn, after a
warm-up. The baseline tries every key against the same two lines. The last rows build whole
prompts with `Room.prompt` for a character without the book and with it.
"""

import time
from collections.abc import Callable
from random import Random

from zadan.decisions.lore import triggered
from zadan.values.cast import Character
from zadan.values.lore import Lorebook, LoreEntry

ENTRIES = 5000
TURNS = 300
FILLER = (
    "I walked down to the harbour this morning and watched the boats come in, and then it rained.",
    "今朝は港まで歩いて、船が入ってくるのを見ていたら、急に雨が降ってきたんだ。",
    "오늘 아침에 항구까지 걸어가서 배가 들어오는 걸 보고 있었는데 갑자기 비가 왔어.",
)


def make_book(size: int) -> Lorebook:
    dice = Random(1)

    def word(letters: str, length: int) -> str:
        return "".join(dice.choices(letters, k=length))

    def entry(number: int) -> LoreEntry:
        name = word("abdeghiklmnoprstuv", dice.randint(6, 10))
        native = word(
            dice.choice(("アカサタナハマヤラワルン", "가나다라마바사자차카타파")), dice.randint(4, 7)
        )
        return LoreEntry(f"Fact {number}. {FILLER[0]} {FILLER[0]}", (name, f"the old {name}", native))

    return Lorebook(tuple(map(entry, range(size))))


def make_lines(book: Lorebook) -> list[str]:
    dice = Random(2)
    keys = [dice.choice(dice.choice(book.entries).keys) if turn % 3 == 0 else "" for turn in range(TURNS + 1)]
    return [f"{dice.choice(FILLER)} {key} ({turn})" for turn, key in enumerate(keys)]


def milliseconds(step: Callable[[int], object], before: Callable[[int], object] = lambda turn: None) -> float:
    step(0)
    spent = 0.0
    for turn in range(1, TURNS + 1):
        before(turn)
        start = time.process_time()
        step(turn)
        spent += time.process_time() - start
    return spent / TURNS * 1000


def indexed(book: Lorebook) -> float:
    lines = make_lines(book)
    return milliseconds(
        lambda turn: triggered(book, lines[max(0, turn - 19) : turn + 1], 1000, length=turn + 1)
    )


def every_key(book: Lorebook) -> float:
    lines = make_lines(book)

    def scan(turn: int) -> list[str]:
        text = "\n".join(lines[max(0, turn - 1) : turn + 1]).casefold()
        return [entry.content for entry in book.entries if any(key in text for key in entry.keys)]

    return milliseconds(scan)


def whole_prompt(lines: list[str], book: Lorebook | None) -> float:
    from zadan import Room

    cast = [Character("Ines", "A harbour pilot.", lore=book), Character("Bram", "A customs officer.")]
    with Room("quay", cast, model="ollama:never-called", db=":memory:", context=4000) as room:
        return milliseconds(
            lambda turn: room.prompt("Ines", lines[turn]), lambda turn: room.append("User", lines[turn - 1])
        )


def main() -> None:
    book = make_book(ENTRIES)
    print(f"{'ms a turn':>46}")
    print(f"{'trying every key':36}{every_key(book):10.3f}")
    print(f"{'zadan':36}{indexed(book):10.3f}")
    print(f"{'zadan, ten times the entries':36}{indexed(make_book(10 * ENTRIES)):10.3f}")
    plain, with_lore = (whole_prompt(make_lines(book), lore) for lore in (None, book))
    print(f"{'a whole prompt, without the book':36}{plain:10.3f}")
    print(f"{'a whole prompt, with it':36}{with_lore:10.3f}  ({with_lore / plain - 1:+.0%})")


if __name__ == "__main__":
    main()
