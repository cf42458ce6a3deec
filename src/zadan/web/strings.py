"""The interface's words. `strings.toml` has each in every language, for the templates and the scripts."""

import tomllib
from pathlib import Path

LANGUAGES = {"en": "English", "ja": "日本語", "ko": "한국어"}

_TABLE = tomllib.loads(Path(__file__).with_name("strings.toml").read_text("utf-8"))

STRINGS: dict[str, dict[str, str]] = {
    language: {key: texts[column] for key, texts in _TABLE.items()}
    for column, language in enumerate(LANGUAGES)
}


def language_for(chosen: str, accepted: str) -> str:
    """Give the person's choice, or else the first that their browser lists in Accept-Language."""
    wanted = (
        tag.strip().lower().partition(";")[0].partition("-")[0] for tag in [chosen, *accepted.split(",")]
    )
    return next((language for language in wanted if language in LANGUAGES), "en")
