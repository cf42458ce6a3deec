"""What the characters are told about the learner."""

from collections.abc import Sequence

from zadan.decisions.languages import language_name
from zadan.values.room import Practice

_MANNERS = {
    "A1": "one or two very short, simple sentences, with only the easiest everyday words",
    "A2": "two short, simple sentences, with everyday words and no idioms",
    "B1": "two or three clear sentences of medium length, with common words",
    "B2": "natural sentences with some longer clauses and common idioms",
    "C1": "two or three long, complex sentences, with advanced vocabulary, idioms and nuance",
    "C2": "two or three long, intricate sentences, with rare words, idioms, wordplay and nuance",
}
# After a note in English, a small model adds English in brackets to what it says.
_OWN_REMINDERS = {
    "ja": {
        "A1": "とても短くてやさしい日本語で、1〜2文",
        "A2": "短くてやさしい日本語で、慣用句を使わずに2文",
        "B1": "よく使う言葉のわかりやすい日本語で、2〜3文",
        "B2": "自然な日本語で、少し長い文や慣用句もまぜて",
        "C1": "大人らしい語彙や慣用句を使った日本語で、くわしく2〜3文",
        "C2": "珍しい語や言葉遊びもまぜた豊かな日本語で、くわしく2〜3文",
    },
    "ko": {
        "A1": "아주 짧고 쉬운 한국어로 한두 문장",
        "A2": "관용구 없이 짧고 쉬운 한국어로 두 문장",
        "B1": "자주 쓰는 말로 된 분명한 한국어로 두세 문장",
        "B2": "조금 긴 문장과 관용구도 섞은 자연스러운 한국어로",
        "C1": "고급 어휘와 관용구를 쓴 한국어로 자세하게 두세 문장",
        "C2": "드문 어휘와 말장난도 섞은 풍부한 한국어로 자세하게 두세 문장",
    },
}
_WISHES = {
    None: " If it fits, use one of these words: {}.",
    "ja": "。できれば使う言葉：{}",
    "ko": ". 어울리면 쓸 단어: {}",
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
        language=language_name(practice.language),
        level=practice.level,
        manner=_MANNERS[practice.level],
    )
    if scene := practice.scene:
        goals = " / ".join(scene.goals)
        text += "\n\n" + _SCENE.format(title=scene.title, setting=scene.setting, user=user, goals=goals)
    return text


def reminder(practice: Practice, words: Sequence[str]) -> str:
    """Write the note just before a reply. Without it, a small model drifts to the style of the last lines."""
    language, level = practice.language, practice.level
    wish = _WISHES.get(language, _WISHES[None]).format(", ".join(words)) if words else ""
    if language in _OWN_REMINDERS:
        return f"[{_OWN_REMINDERS[language][level]}{wish}]"
    return f"[In {language_name(language)}: {_MANNERS[level]}.{wish}]"


def invitation(practice: Practice, user: str) -> str:
    """Write the note that has a character speak first."""
    start = "Begin the role play" if practice.scene else f"Greet {user}"
    return f"[{start}, and ask {user} one easy question.]"
