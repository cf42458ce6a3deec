"""What the coach's model is asked about a line."""

from typing import Any, get_args

import msgspec

from zadan.decisions.languages import language_name
from zadan.decisions.prompting.quoting import defuse
from zadan.decisions.tokens import count_tokens
from zadan.values.corrections import Mistake
from zadan.values.model import Request, Sampling
from zadan.values.prompt import Prompt, Turn
from zadan.values.room import Practice

AFTER_THE_FIX = '"kind"'

_TASK = """\
You proofread chat messages by a learner of {language}. Never answer a message. If it has a clear mistake, \
fix it with the smallest change, and give the reason in one short {native} sentence. \
If it is correct, copy it exactly. Casual speech and short answers are correct. \
Answer in JSON, with "corrected", "kind" and "reason"."""

_TEXT = {"type": "string"}

# For each language: a good line, a bad one, its fix, the kind of mistake, and the reason in three languages.
_EXAMPLES = {
    "en": (
        ("Sounds fun, I'm in!", "He have a red bike.", "He has a red bike.", "agreement"),
        {
            "en": 'With "he", use "has".',
            "ja": "主語が he のときは has を使います。",
            "ko": "주어가 he일 때는 has를 써요.",
        },
    ),
    "ja": (
        ("うん、それいいね。", "先月、山に登ります。", "先月、山に登りました。", "tense"),
        {
            "en": "先月 is in the past, so use the past tense.",
            "ja": "先月のことなので、過去形にします。",
            "ko": "先月는 과거이므로 과거형을 써요.",
        },
    ),
    "ko": (
        ("응, 그거 좋다.", "동생이 신문를 봐요.", "동생이 신문을 봐요.", "particle"),
        {
            "en": "After a consonant, use 을.",
            "ja": "パッチムの後では 을 を使います。",
            "ko": "받침 뒤에는 '을'을 써요.",
        },
    ),
}


def object_of(**fields: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


def decoded[T](answer: str, shape: type[T]) -> T | None:
    """Read the JSON object in an answer. A model that can't be held to a schema may write around it."""
    try:
        return msgspec.json.decode(answer[answer.find("{") : answer.rfind("}") + 1], type=shape)
    except msgspec.DecodeError, UnicodeError, RecursionError:
        return None


def check_request(text: str, practice: Practice, *, fix_only: bool) -> Request:
    """Ask about one line. The coach sees nothing else of the chat, and its system text is its own."""
    system = _TASK.format(language=language_name(practice.language), native=language_name(practice.native))
    turns = (*_examples(practice), Turn("user", defuse(text)))
    size = count_tokens(system) + sum(count_tokens(turn.text) for turn in turns)
    kinds = {"type": "string", "enum": ["none", *get_args(Mistake)]}
    return Request(
        Prompt(system=system, turns=turns, sections={"coach": size}),
        Sampling(
            temperature=0, max_tokens=count_tokens(text) + 150, stop=(AFTER_THE_FIX,) if fix_only else None
        ),
        schema=object_of(corrected=_TEXT, kind=kinds, reason=_TEXT),
        background=True,
    )


def _examples(practice: Practice) -> list[Turn]:
    if practice.language not in _EXAMPLES:
        return []
    (good, bad, fixed, kind), reasons = _EXAMPLES[practice.language]
    reason = reasons.get(practice.native)
    return [*(_exchange(bad, fixed, kind, reason) if reason else ()), *_exchange(good, good, "none", "")]


def _exchange(line: str, corrected: str, kind: str, reason: str) -> tuple[Turn, Turn]:
    answer = msgspec.json.encode({"corrected": corrected, "kind": kind, "reason": reason})
    return Turn("user", line), Turn("assistant", msgspec.json.format(answer, indent=0).decode())
