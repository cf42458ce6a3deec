"""How the level changes what the characters write: python -m benchmarks.levels [MODEL [LANGUAGE ...]]

A new room with the built-in cast is asked the same questions at A1 and at C1, with default sampling. Sentence
length is in words, and a word is common if it is among the language's 2,000 most frequent in `wordfreq`.
Japanese is split into words by Sudachi. Korean is split at spaces, and since its words carry endings, one
is common if its first two syllables, or its only one, begin a common word.
"""

import re
import sys

from msgspec.structs import replace
from sudachipy import Dictionary
from wordfreq import top_n_list

from zadan import Room, recast, setup_of
from zadan.decisions.practice.verdicts import RECOMMENDED
from zadan.values.settings import Settings

COMMON = 2000
QUESTIONS = {
    "en": ["{1}, what did you do last weekend?", "{0}, why do you like your job?", "{1}, is city life good?"],
    "ja": [
        "{0}、週末は何をしましたか。",
        "{1}、どうして今の仕事が好きですか。",
        "{0}、都会の生活はどうですか。",
    ],
    "ko": ["{0}, 주말에 뭐 했어요?", "{1}, 왜 지금 하는 일을 좋아해요?", "{0}, 도시 생활은 어때요?"],
}


def replies(spec, language, level):
    options = {"practice": language, "level": level, "coach_model": "off", "max_tokens": 90}
    with Room("levels", model=spec, db=":memory:", settings=Settings(), **options) as room:
        cast = room.run(setup_of).cast
        room.run(recast, replace(cast, handoffs=0))
        names = [character.name for character in cast.characters]
        return [room.say(question.format(*names))[0].text for question in QUESTIONS[language]]


def words_of(text, language):
    if language == "ja":
        found = (word.surface() for word in Dictionary().tokenizer().tokenize(text))
        return [word for word in found if word.isalpha()]
    return re.findall(r"[^\W\d]+(?:'\w+)?", text.lower().replace("’", "'"))


def measure(texts, language):
    sentences = [
        part for text in texts for part in re.split(r"[.!?。！？\n]+", text) if re.search(r"\w", part)
    ]
    words = words_of(" ".join(texts), language)
    stem = 2 if language == "ko" else None
    common = {word[:stem] for word in top_n_list(language, COMMON)}
    return (
        len(words) / len(sentences),
        len(words) / len(texts),
        sum(w[:stem] in common for w in words) / len(words),
    )


if __name__ == "__main__":
    spec = sys.argv[1] if sys.argv[1:] else RECOMMENDED
    print("language  level  words a sentence  words a reply  common words")
    for language in sys.argv[2:] or QUESTIONS:
        for level in ("A1", "C1"):
            texts = replies(spec, language, level)
            print(*texts, sep="\n", file=sys.stderr)
            sentence, reply, common = measure(texts, language)
            print(f"{language:9} {level:6} {sentence:16.1f} {reply:14.1f} {common:13.0%}", flush=True)
