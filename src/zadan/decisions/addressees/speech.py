"""The part of a line that its author says in their own voice, sentence by sentence."""

import re
from collections.abc import Iterator

from zadan.decisions.addressees.names import tidy

EDGE = 2000
"""Letters read at each end of a long line. What lies between is pasted material, which calls nobody."""

# Patterns stay uncompiled until a line needs them; `re` keeps them from then on.
_CODE = r"(?s)```.*?(?:```|\Z)|`[^`\n]+`|https?://[!-~]+|(?m:^> [^\n]*)"
_QUOTATION = r"""["“][^"“”\n]*["”]|「[^「」]*」|『[^『』]*』|(?<!\w)['‘][^'‘\n]+'(?![a-z])"""
_I_SAY = r"(?i)\bI (?:\w+ly |[\w ]+ and )?(?:say|ask|shout|whisper|call|yell|add)\b"
_REPORTED_AFTER = (
    r"[ぁ-ん가-힣]| (?:하고|라고|하며|하더|했|그러)| (?:\w+ ){1,2}(?:said|says|asked|told|wrote|is|was)\b"
)
_NO_TITLE = r"(?<!\b[DM]r)(?<!\bMs)(?<!\bMrs)(?<!\bProf)"
_SENTENCE_END = rf"(?i)[!?。\n][!?。\s]*|{_NO_TITLE}(?<!\.)\.\s+"


def ends(text: str) -> str:
    """Tidy a line, leaving out the middle of a very long one."""
    return tidy(text if len(text) <= 2 * EDGE else f"{text[:EDGE]}_\n_{text[-EDGE:]}")


def own_words(line: str) -> str:
    """Replace code, addresses and what other people are quoted as saying with a neutral word."""
    if any(mark in line for mark in ("`", "://", "> ")):
        line = re.sub(_CODE, "_", line)
    if any(mark in line for mark in "\"“「『'‘"):
        line = re.sub(_QUOTATION, _voiced, line)
    return line


def sentences(line: str) -> Iterator[str]:
    start = 0
    for end in re.finditer(_SENTENCE_END, line):
        yield line[start : end.end()].strip()
        start = end.end()
    if rest := line[start:].strip():
        yield rest


def _voiced(quotation: re.Match[str]) -> str:
    # In role-play one's own speech is in quotation marks too, but nothing introduces it as another's.
    before = quotation.string[max(0, quotation.start() - 40) : quotation.start()].rstrip(" ")
    after = quotation.string[quotation.end() : quotation.end() + 40]
    introduced = before[-1:].isalnum() or before.endswith((",", ":", "、"))
    if re.search(_I_SAY, before + after) or not (introduced or re.match(_REPORTED_AFTER, after)):
        return f"\n{quotation[0][1:-1]}\n"
    return "_"
