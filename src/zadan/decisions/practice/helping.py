"""What a model is asked when the learner wants help, and which answers will do."""

import re
from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from zadan.decisions.languages import language_name
from zadan.decisions.practice.coaching import decoded, object_of
from zadan.decisions.practice.languages import is_written_in, script_of
from zadan.decisions.prompting.quoting import defuse
from zadan.decisions.tokens import clip, count_tokens
from zadan.values.model import Request, Sampling
from zadan.values.practice import Goal
from zadan.values.prompt import Prompt, Turn
from zadan.values.room import Practice

Help = Literal["translate", "explain", "define", "hint", "how"]

LONGEST_TOKENS = 1500
_TUTOR = "You help a learner of {language} at CEFR level {level}, whose own language is {native}."
_TASKS: dict[Help, str] = {
    "translate": "{line}\n\n[Translate the text above into {native}. Write only the {native} translation.]",
    "explain": "{line}\n\n[Explain the meaning and grammar of {subject}. "
    "Write at most three short sentences, in {native}.]",
    "define": "{line}\n\n[Give the meaning of {subject} in {native}. Write only one to five {native} words.]",
    "hint": "{line}\n\n[A friend said this to the learner.{goals} Write three short, different replies that "
    "the learner could send, in {language} only, one on each line, and nothing else.]",
    "how": "{line}\n\n[Translate the text above into simple, natural {language}. "
    "Write only the {language} translation.]",
}
_GOALS = """\
Lines that a learner said in a role play:
{lines}

Goals:
{goals}

[For each goal, give the number of the line that does it, or 0 if none does.]"""


class _Met(Struct):
    lines: dict[str, int]


def help_request(kind: Help, practice: Practice, line: str, word: str = "") -> Request:
    goals = f" The learner's goals: {' / '.join(practice.scene.goals)}" if practice.scene else ""
    task = _TASKS[kind].format(
        line=line, subject=f'"{word}"' if word else "the text above", goals=goals, **_names(practice)
    )
    most = 40 if kind == "define" else 300 + 2 * count_tokens(line)
    return Request(_prompt(practice, task.strip()), Sampling(temperature=0, max_tokens=most))


def usable(kind: Help, answer: str, practice: Practice) -> str:
    """Give the answer without its wrapping, or nothing if it is in the wrong language."""
    if kind == "hint":
        lines = (_bare(re.sub(r"^\s*(?:\d+[.)．]|[-*•・])", "", line)) for line in answer.splitlines())
        replies = [line for line in lines if is_written_in(line, practice.language) and line[-1] not in ":："]
        return "\n".join(list(dict.fromkeys(replies))[:3])
    if kind == "explain":  # It quotes a lot of the other language.
        return answer if re.search(f"[{script_of(practice.native)}]", answer) else ""
    language = practice.language if kind == "how" else practice.native
    return _bare(answer) if is_written_in(answer, language) else ""


def goals_request(practice: Practice, goals: Sequence[str], lines: Sequence[str]) -> Request:
    task = _GOALS.format(lines=_numbered([clip(line, 80) for line in lines]), goals=_numbered(goals, "goal "))
    number = {"type": "integer", "enum": list(range(len(lines) + 1))}
    schema = object_of(lines=object_of(**{f"goal {place}": number for place in range(1, len(goals) + 1)}))
    return Request(_prompt(practice, task), Sampling(temperature=0, max_tokens=200), schema=schema)


def goals_met(answer: str, goals: Sequence[str], lines: Sequence[str]) -> tuple[Goal, ...]:
    """Pair each goal with the line that the model names, so that the learner can see why it counts."""
    met, by_number = decoded(answer, _Met) or _Met({}), dict(enumerate(lines, 1))
    return tuple(Goal(goal, by_number.get(met.lines.get(f"goal {n}", 0))) for n, goal in enumerate(goals, 1))


def _prompt(practice: Practice, task: str) -> Prompt:
    system = _TUTOR.format(level=practice.level, **_names(practice))
    sections = {"help": count_tokens(system + task)}
    return Prompt(system=system, turns=(Turn("user", defuse(task)),), sections=sections)


def _names(practice: Practice) -> dict[str, str]:
    return {"language": language_name(practice.language), "native": language_name(practice.native)}


def _numbered(texts: Sequence[str], label: str = "") -> str:
    return "\n".join(f"{label}{number}. {' '.join(text.split())}" for number, text in enumerate(texts, 1))


def _bare(text: str) -> str:
    quoted = re.fullmatch(r'["“「]([^"“”「」]*)["”」]', text.strip())
    return (quoted[1] if quoted else text).strip()
