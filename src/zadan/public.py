"""Everything that `from zadan import …` offers."""

from zadan.blocking import Room, run_skill
from zadan.decisions.addressees import addressees
from zadan.engine.room import AsyncRoom
from zadan.features.branches import alternatives, fork, recent, start_afresh, switch
from zadan.features.library import list_rooms, open_database, remove_room, search
from zadan.features.memory import (
    correct_summary,
    notes,
    remember,
    share_memory,
    summaries,
    summarise,
    unpin,
    usage,
)
from zadan.features.presence import go_on, join, leave, mute, recast, setup_of, use_model
from zadan.features.skills import run_skill_async, skill_tool
from zadan.features.transfer import export
from zadan.tools import tool
from zadan.values.cast import Cast, Character, Person
from zadan.values.errors import InvalidInput, ModelError, NotFound, StoreError, ToolError, ZadanError
from zadan.values.events import (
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
from zadan.values.messages import Message, Picture, ToolUse, Usage
from zadan.values.prompt import Prompt

__all__ = [
    "AsyncRoom",
    "Cast",
    "Character",
    "ConsentRequested",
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
    "join",
    "leave",
    "list_rooms",
    "mute",
    "notes",
    "open_database",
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
    "start_afresh",
    "summaries",
    "summarise",
    "switch",
    "tool",
    "unpin",
    "usage",
    "use_model",
]
