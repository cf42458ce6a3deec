# What zadan offers. Each name is imported on first use. Keep this file ASCII: it is read in the locale.

from .blocking.room import Room
from .blocking.skills import run_skill
from .decisions.addressees import addressees
from .engine.room import AsyncRoom
from .features.branches import alternatives, fork, recent, start_afresh, switch
from .features.library import list_rooms, open_database, remove_room, search
from .features.memory import (
    correct_summary,
    notes,
    remember,
    share_memory,
    summaries,
    summarise,
    unpin,
    usage,
)
from .features.presence import go_on, join, leave, mute, recast, setup_of, use_model
from .features.skills import run_skill_async, skill_tool
from .features.transfer import export, import_file
from .features.voice import speak, transcribe
from .formats.pictures import read_picture
from .tools import tool
from .values.cast import Cast, Character, Person
from .values.corrections import Correction
from .values.errors import InvalidInput, ModelError, NotFound, StoreError, ToolError, ZadanError
from .values.events import (
    ConsentRequested,
    Event,
    LineCorrected,
    MessageAdded,
    MessageFinished,
    MessageStarted,
    Notice,
    RoomChanged,
    RoundFinished,
    TextDelta,
    TextReplaced,
    ToolFinished,
    ToolStarted,
)
from .values.messages import Message, Picture, ToolUse, Usage
from .values.prompt import Prompt

__all__ = [
    "AsyncRoom",
    "Cast",
    "Character",
    "ConsentRequested",
    "Correction",
    "Event",
    "InvalidInput",
    "LineCorrected",
    "Message",
    "MessageAdded",
    "MessageFinished",
    "MessageStarted",
    "ModelError",
    "NotFound",
    "Notice",
    "Person",
    "Picture",
    "Prompt",
    "Room",
    "RoomChanged",
    "RoundFinished",
    "StoreError",
    "TextDelta",
    "TextReplaced",
    "ToolError",
    "ToolFinished",
    "ToolStarted",
    "ToolUse",
    "Usage",
    "ZadanError",
    "addressees",
    "alternatives",
    "correct_summary",
    "export",
    "fork",
    "go_on",
    "import_file",
    "join",
    "leave",
    "list_rooms",
    "mute",
    "notes",
    "open_database",
    "read_picture",
    "recast",
    "recent",
    "remember",
    "remove_room",
    "run_skill",
    "run_skill_async",
    "search",
    "setup_of",
    "share_memory",
    "skill_tool",
    "speak",
    "start_afresh",
    "summaries",
    "summarise",
    "switch",
    "tool",
    "transcribe",
    "unpin",
    "usage",
    "use_model",
]
