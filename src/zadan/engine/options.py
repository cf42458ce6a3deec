"""What a caller may say when opening a room."""

import os
from collections.abc import Callable, Sequence
from typing import Any, TypedDict

from zadan.store.database import Database
from zadan.values.cast import Cast, Character
from zadan.values.events import ConsentRequested
from zadan.values.model import Model
from zadan.values.settings import Settings

Location = str | os.PathLike[str]
CastSource = Cast | Character | Location | Sequence[Character] | Sequence[Location]


class PracticeOptions(TypedDict, total=False):
    practice: str | None  # The language to practise, by name or code, or "off".
    level: str | None
    native: str | None  # The person's own language.
    scene: str | None  # A built-in scene's name, or "off".
    coach_model: str | None  # Or "off", for no corrections.


class RoomOptions(PracticeOptions, total=False):
    """What is left out, or None, comes from the room, and then from the environment and the settings."""

    # The room remembers these, and those for practice.
    model: str | Model | None
    context: int | None  # Caps the prompt, in tokens.
    memory: str | None
    temperature: float | None
    top_p: float | None
    max_tokens: int | None
    timezone: str | None
    tools: Sequence[str | Callable[..., Any]] | None  # For the whole cast. Functions are not remembered.
    calendars: Sequence[Location] | None

    # These last until it is closed.
    db: Location | Database | None
    allow: Sequence[str]  # Tools that may run without asking.
    consent: Callable[[ConsentRequested], Any] | None  # Answers "once", "always" or "no". May be async.
    debug: Callable[[dict[str, Any]], None] | None  # Is given each request and response.
    remember: bool  # If False, the room forgets the options above. For looking, not for chatting.
    create: bool  # If False, a room that does not exist is an error.
    host: str  # The account whose room it is, if that is not whoever is acting.
    settings: Settings | None  # In place of the user's settings file.
