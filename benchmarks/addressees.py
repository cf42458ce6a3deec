"""How well `addressees` tells a line spoken to someone from a line about them.

Scores precision, recall and F1 over (line, name) pairs in `$ZADAN_TEST_DATA/data/addressees`, beside the
rule that any mention of a name is a call. The labels are mostly model-labelled; that folder's README credits
the sources. The rules were written with these lines at hand, so other lines will score lower. Time is CPU
time per line, after a first pass has loaded each language's rules.
"""

import json
import os
import re
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from zadan.decisions.addressees import addressees
from zadan.values.cast import Character

Rule = Callable[[str, Sequence[Character]], list[Character]]


class Line(NamedTuple):
    text: str
    cast: list[Character]
    addressed: set[str]


def read_lines(path: Path) -> list[Line]:
    rows = map(json.loads, path.read_text(encoding="utf-8").splitlines())
    return [
        Line(
            row["text"],
            [Character(**each) for each in row["cast"] if each["name"] != row["author"]],
            set(row["addressed"]),
        )
        for row in rows
    ]


def any_mention(text: str, cast: Sequence[Character]) -> list[Character]:
    return [
        each for each in cast if any(re.search(rf"(?i)\b{re.escape(name)}\b", text) for name in each.names)
    ]


def score(rule: Rule, lines: Sequence[Line]) -> tuple[float, float, float]:
    """Give precision, recall and F1."""
    guesses = [{each.name for each in rule(line.text, line.cast)} for line in lines]
    right = sum(len(guess & line.addressed) for guess, line in zip(guesses, lines, strict=True))
    guessed, wanted = sum(map(len, guesses)), sum(len(line.addressed) for line in lines)
    return right / max(guessed, 1), right / wanted, 2 * right / (guessed + wanted)


def main() -> None:
    folder = os.environ.get("ZADAN_TEST_DATA") or sys.exit("Set ZADAN_TEST_DATA to the test data's folder.")
    print("language  lines  precision  recall    F1  any-mention F1  µs a line")
    for language in ("en", "ja", "ko"):
        lines = read_lines(Path(folder, "data", "addressees", f"{language}.jsonl"))
        precision, recall, f1 = score(addressees, lines)
        start = time.process_time()
        score(addressees, lines)
        each = (time.process_time() - start) / len(lines) * 1e6
        baseline = score(any_mention, lines)[2]
        print(
            f"{language:8}{len(lines):7}{precision:11.3f}{recall:8.3f}{f1:6.3f}{baseline:16.3f}{each:11.0f}"
        )


if __name__ == "__main__":
    main()
