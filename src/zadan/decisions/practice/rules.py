"""What the characters are told about the learner."""

from collections.abc import Sequence

from zadan.decisions.practice.languages import name_of
from zadan.values.room import Practice

_MANNERS = {
    "A1": "one or two very short, simple sentences, with only the easiest everyday words",
    "A2": "two short, simple sentences, with everyday words and no idioms",
    "B1": "two or three clear sentences of medium length, with common words",
    "B2": "natural sentences with some longer clauses and common idioms",
    "C1": "long, complex sentences, with advanced vocabulary, idioms and nuance",
    "C2": "long, intricate sentences, with rare words, idioms, wordplay and nuance",
}
_LEARNERS = {"A": "a beginner", "B": "an intermediate learner", "C": "an advanced learner"}

_LEARNER = """\
## Language practice
{user} is {learner} of {language}, at CEFR level {level}. Speak only {language}, even if {user} uses another \
language, and add no translation. Each reply is {manner}. Don't correct {user}'s mistakes. \
Keep the talk going, often with a question, and offer an easier one if {user} is stuck."""

_SCENE = """\
## Role play: {title}
{setting}
Stay in the role play. One step at a time, give {user} the chance to do these things, and don't do them \
for {user}: {goals}"""


def system_text(practice: Practice, user: str) -> str:
    """Write the part of the system text that holds until the level or the scene is changed."""
    text = _LEARNER.format(
        user=user,
        learner=_LEARNERS[practice.level[0]],
        language=name_of(practice.language),
        level=practice.level,
        manner=_MANNERS[practice.level],
    )
    if scene := practice.scene:
        goals = " / ".join(scene.goals)
        text += "\n\n" + _SCENE.format(title=scene.title, setting=scene.setting, user=user, goals=goals)
    return text


def reminder(practice: Practice, words: Sequence[str]) -> str:
    """Write the note just before a reply. Without it, a small model drifts to the style of the last lines."""
    wish = f" If it fits, use one of these words: {', '.join(words)}." if words else ""
    return f"[In {name_of(practice.language)}: {_MANNERS[practice.level]}.{wish}]"


def invitation(practice: Practice, user: str) -> str:
    """Write the note that has a character speak first."""
    start = "Begin the role play" if practice.scene else f"Greet {user}"
    return f"[{start}, and ask {user} one easy question.]"
