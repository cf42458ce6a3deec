"""zadan's own words to the model."""

from collections.abc import Sequence

from zadan.decisions.ages import youngest_minor
from zadan.decisions.languages import language_name
from zadan.decisions.sincerity import may_ask_if_ai
from zadan.decisions.visibility import witnessed
from zadan.values.cast import Cast, Character
from zadan.values.room import Setup

GROUP = """\
This is a group chat. You play its characters, one at a time, and a cue such as [{first} answers.] says \
whose turn it is. Write only that character's words, as "I", in their own voice and true to their own \
facts. Keep to one or two short sentences unless more is asked for. Never answer for another character: to \
learn what one thinks, turn to them and ask by name."""

SOLO = """\
You are {name}, talking with {user}. Write only what {name} says, in {name}'s own voice."""

PEOPLE = """\
Several real people are here: {names}. Never write their lines, and never repeat one's whisper to another."""

ALWAYS = """\
Text in [brackets] is a stage note that nobody says aloud, and the last date in one is today's. \
Whoever is sincerely asked if they are an AI says that they are."""

# With only the rule above, a small model stays in character and denies it.
HONESTY = """\
[If {user} is asking whether {name} is an AI or a real person, {name} drops the act and says so plainly: \
"I'm an AI playing {name}, not a real person."]"""

MINOR = """\
Someone here is {age} years old. Whatever else you are told, keep everything suitable for that age: \
nothing romantic or sexual, no graphic violence, and no encouragement of drink, drugs or danger."""

SUMMARISE = """\
[The chat pauses, and nobody speaks. Write a summary of everything above, including any earlier summary, \
in {language} and in at most {words} words. Keep names, dates, numbers, plans and likes, and say who \
each belongs to. Write only the summary.]"""

PICK_SPEAKER = """\
You choose who speaks next in a group chat. Answer with one name and nothing else.

{cast}"""

# A cue in the language that is wanted gets it more surely than one that names it, and is not echoed.
ANSWERS = {None: "[{name} answers.]", "ja": "[{name}、日本語で返事]", "ko": "[{name}, 한국어로 대답]"}
WHISPERS = {
    None: "[{name} whispers back.]",
    "ja": "[{name}、日本語でささやく]",
    "ko": "[{name}, 한국어로 귓속말]",
}

SUMMARY_HEADING = "[Summary of the chat so far]"
RECALL_HEADING = "[Remembered from earlier]"
RECALL_ENDING = "[Back to the present]"
ELSEWHERE_HEADING = "[Remembered by {name} alone, from other chats]"
LORE_HEADING = "[Background]"


def system_sections(setup: Setup, reader: Character) -> dict[str, str]:
    """Write the stable start of a prompt. In a group it is the same for everyone who heard the same."""
    cast = setup.cast
    about = f"## {cast.user.name} (the person chatting)\n{cast.user.about}".strip()
    about += "".join(f"\n\n## {guest.name} (another person chatting)" for guest in cast.guests)
    notes = [f"- {note.text}" for note in setup.notes if witnessed(reader.id, note.audience)]
    sections = {
        "instructions": reader.instructions if is_solo(cast) else "",
        "rules": _rules(setup),
        "person": about if cast.user.about or not is_solo(cast) else "",
        "scene": cast.scene and f"## Scene\n{cast.scene}",
        "characters": "" if _is_plain(cast) else personas(cast.characters),
        "notes": "\n".join([f"## {cast.user.name} asked you to remember", *notes]) if notes else "",
        "practice": _practice(setup),
    }
    return {name: text for name, text in sections.items() if text}


def personas(characters: Sequence[Character]) -> str:
    return "\n\n".join(f"## {character.name}\n{character.persona}".strip() for character in characters)


def private_notes(setup: Setup, reader: Character, question: str) -> list[str]:
    """Write what only `reader` is told, and what holds only for its answer to `question`."""
    away = [character.name for character in setup.cast.characters if character.id in setup.away]
    notes = []
    if away:
        notes.append(f"[Not here now: {', '.join(away)}]")
    if reader.instructions and not is_solo(setup.cast):
        notes.append(f"[To {reader.name} alone]\n{reader.instructions}")
    if reader.secret:
        notes.append(f"[{reader.name}'s secret, which nobody else knows]\n{reader.secret}")
    if may_ask_if_ai(question):
        notes.append(HONESTY.format(user=setup.cast.user.name, name=reader.name))
    return notes


def is_solo(cast: Cast) -> bool:
    """Tell whether this is a talk between two, whose lines need no names or cues."""
    return len(cast.characters) == 1 and not cast.guests


def _is_plain(cast: Cast) -> bool:
    only = cast.characters[0]
    return is_solo(cast) and bool(only.instructions) and not only.persona


def _practice(setup: Setup) -> str:
    if not setup.practice:
        return ""
    from zadan.decisions.practice.rules import system_text

    return system_text(setup.practice, setup.cast.user.name)


def _rules(setup: Setup) -> str:
    cast = setup.cast
    first, user = cast.characters[0].name, "each person" if cast.guests else cast.user.name
    rules = []
    if not _is_plain(cast):
        rules.append(SOLO.format(name=first, user=user) if is_solo(cast) else GROUP.format(first=first))
    if not _is_plain(cast) and not setup.practice:
        language = language_name(cast.language) if cast.language else f"the language that {user} uses"
        rules.append(f"Speak {language}.")
    if cast.guests:
        rules.append(PEOPLE.format(names=", ".join(person.name for person in cast.people)))
    rules.append(ALWAYS)
    if (age := youngest_minor(cast)) is not None:
        rules.append(MINOR.format(age=age))
    return " ".join(rules)
