"""Practising a language. The features are imported on use, since most rooms never need them."""

import re
from typing import TYPE_CHECKING

from zadan.commands.command import Call, Command, first_word
from zadan.commands.wording import correction_text
from zadan.engine.options import PracticeOptions
from zadan.values.cast import fold
from zadan.values.room import Practice, Scene

if TYPE_CHECKING:
    from zadan.values.practice import Card

# In the learner's own language, since a beginner may read no other.
_WAYS_TO_GET_HELP = {
    "en": "Stuck? /hint suggests replies, /translate and /explain help with the last line, "
    "/how TEXT shows how to say something, and /word WORD saves a word.",
    "ja": "困ったら：/hint で返事の例、/translate で翻訳、/explain で解説、"
    "/how 文 で言い方、/word 単語 で単語の保存。",
    "ko": "막힐 때는: /hint 대답 예시, /translate 번역, /explain 설명, "
    "/how 문장 표현 묻기, /word 단어 단어 저장.",
}
CORRECTIONS_LISTED = 20


def introduction(practice: Practice) -> str:
    """Say what is being practised, how to get help, and what a scene's goals are."""
    from zadan.decisions.languages import language_name

    language, native = language_name(practice.language), language_name(practice.native)
    doing = f"Practising {language} at level {practice.level}, with help in {native}."
    ways = _WAYS_TO_GET_HELP.get(practice.native, _WAYS_TO_GET_HELP["en"])
    return "\n".join([doing, ways, *([_goals(practice.scene)] if practice.scene else [])])


def _goals(scene: Scene) -> str:
    return "\n".join([f"{scene.title}. /review checks your goals:", *(f"☐ {goal}" for goal in scene.goals)])


def card_text(card: Card) -> str:
    reading = f" ({card.reading})" if card.reading else ""
    return " ".join(f"{card.front}{reading}: {card.back}".split()).removesuffix(":")


async def _practice(call: Call) -> str:
    from zadan.features import practice

    first, rest = first_word(call.argument)
    wanted = PracticeOptions(practice=first, level=rest)
    if fold(first) in ("native", "coach"):
        if not rest:
            raise call.misuse()
        wanted = (
            PracticeOptions(native=rest) if fold(first) == "native" else PracticeOptions(coach_model=rest)
        )
    if not (now := await practice.practise(call.room, **wanted)):
        return "Practice is off."
    await practice.open_talk(call.room)
    return introduction(now)


async def _level(call: Call) -> str:
    from zadan.features import practice

    await practice.practise(call.room, level=call.argument)
    return f"The level is {(await practice.practice_of(call.room)).level}."


async def _scene(call: Call) -> str:
    from zadan.features import practice

    if not call.argument:
        return "\n".join(f"/scene {scene.name}: {scene.title}" for scene in await practice.scenes(call.room))
    await practice.start_scene(call.room, call.argument)
    scene = (await practice.practice_of(call.room)).scene
    return _goals(scene) if scene else "The scene is over."


async def _translate(call: Call) -> str:
    from zadan.features import practice

    return await practice.translate(call.room, call.argument or None)


async def _explain(call: Call) -> str:
    from zadan.features import practice

    if re.fullmatch(r"#?\d+", call.argument):
        return await practice.explain(call.room, message_id=call.argument)
    return await practice.explain(call.room, call.argument)


async def _hint(call: Call) -> str:
    from zadan.features import practice

    return "\n".join(f"• {hint}" for hint in await practice.hints(call.room))


async def _how(call: Call) -> str:
    from zadan.features import practice

    return await practice.how_to_say(call.room, call.required())


async def _reading(call: Call) -> str:
    from zadan.features import practice

    rubies = await practice.reading_of(call.room, call.argument or None)
    if (await practice.practice_of(call.room)).language == "ko":
        return "".join(ruby.reading or ruby.text for ruby in rubies)
    return "".join(f"{ruby.text}({ruby.reading})" if ruby.reading else ruby.text for ruby in rubies)


async def _word(call: Call) -> str:
    from zadan.features import practice

    word, meaning, *_ = *re.split("[=＝]", call.required(), maxsplit=1), ""
    if not word.strip():
        raise call.misuse()
    return f"Saved {card_text(await practice.save_word(call.room, word, meaning))}"


async def _corrections(call: Call) -> str:
    from zadan.features import practice

    found = (await practice.corrections(call.room))[-CORRECTIONS_LISTED:]
    return "\n".join(f"#{each.message_id} {correction_text(each)}" for each in found) or "No corrections yet."


async def _review(call: Call) -> str:
    from zadan.features import practice

    review = await practice.review(call.room)
    counts = (
        f"Lines: {review.lines}. Corrections: {len(review.corrections)}. Words saved: {len(review.words)}."
    )
    goals = (f"☑ {goal.text}: {goal.met_by}" if goal.met_by else f"☐ {goal.text}" for goal in review.goals)
    details = [*map(correction_text, review.corrections), *map(card_text, review.words), *goals]
    return "\n".join([f"This sitting: {review.minutes} min. {counts}", *details])


COMMANDS = (
    Command(
        "practice",
        "[LANGUAGE [LEVEL] | native LANGUAGE | coach MODEL | off]",
        "Practise a language here, or change how.",
        _practice,
        words=("English", "Japanese", "Korean", "native", "coach", "off"),
    ),
    Command(
        "level", "[LEVEL]", "Show or set your level.", _level, words=("A1", "A2", "B1", "B2", "C1", "C2")
    ),
    Command("scene", "[NAME | off]", "List the scenes, or act one out.", _scene),
    Command("translate", "[ID]", "Put the last reply into your own language.", _translate),
    Command("explain", "[WORD | ID]", "Explain a word, or the last reply.", _explain),
    Command("reading", "[ID]", "Show the last reply with furigana, or romanised.", _reading),
    Command("hint", "", "Suggest things to say next.", _hint),
    Command("how", "TEXT", "Show how to say TEXT. Nothing is sent.", _how),
    Command("word", "WORD [= MEANING]", "Save a word, with its sentence.", _word),
    Command("corrections", "", "List your latest corrections.", _corrections),
    Command("review", "", "Sum up this sitting.", _review),
)
