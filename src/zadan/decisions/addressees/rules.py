"""What the rules of a language are given, and what they answer."""

from enum import IntEnum
from typing import NamedTuple, Protocol

from zadan.decisions.addressees.names import script

NAME = "\ue000"
"""Stands for any other cast member's name in the text around a mention."""


class Verdict(IntEnum):
    MENTION = 0
    LIKELY = 1  # A call, unless the line clearly calls somebody else.
    CALL = 2


class Spot(NamedTuple):
    """One use of a name, within its sentence."""

    before: str
    name: str
    after: str
    following: str  # The start of the next sentence.


class Rules(Protocol):
    """The functions of each language's module."""

    def judge(self, spot: Spot) -> Verdict:
        """Tell whether a name is spoken to."""

    def judge_everyone(self, spot: Spot) -> Verdict:
        """Tell whether a word for the whole group is spoken to."""

    def asks(self, sentence: str) -> bool:
        """Tell whether a sentence is a question or a request."""

    def greets(self, line: str) -> bool:
        """Tell whether a line is a hello or a goodbye, and little else."""

    def changes_subject(self, line: str) -> bool:
        """Tell whether a line announces a new subject."""

    def refers_back(self, line: str) -> bool:
        """Tell whether a line leans on what was just said."""


def rules_for(text: str) -> Rules:
    """Load the rules of the language that a text is written in."""
    scripts = set() if text.isascii() else set(map(script, text))
    if "hangul" in scripts:
        from zadan.decisions.addressees import korean

        return korean
    if scripts & {"hiragana", "katakana", "kanji"}:
        from zadan.decisions.addressees import japanese

        return japanese
    from zadan.decisions.addressees import english

    return english


def call_if(condition: object) -> Verdict:
    return Verdict.CALL if condition else Verdict.MENTION


def likely_if(condition: object) -> Verdict:
    return Verdict.LIKELY if condition else Verdict.MENTION
