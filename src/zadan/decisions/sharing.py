"""What one person gets of a room that several share. Who gets anything at all is up to `witnessed`."""

from collections.abc import Iterable, Iterator

from msgspec import UNSET
from msgspec.structs import replace

from zadan.decisions.visibility import witnessed
from zadan.values import events
from zadan.values.cast import GUEST, OWNER, Cast, Character, Person
from zadan.values.events import Event
from zadan.values.messages import Message, ToolUse
from zadan.values.room import Setup
from zadan.values.transcript import Entry


def is_person(member: str) -> bool:
    return member == OWNER or member.startswith(GUEST)


def name_beside(cast: Cast, name: str) -> str:
    """Give what a person is called in a room, where a character may already have their name."""
    return f"{name[:90]} (human)" if cast.find(name) else name


def seen(who: str, lines: Iterable[Message]) -> list[Message]:
    return [redacted(who, line) for line in lines if witnessed(who, line.audience)]


def may_inform(line: Message, reply: Message) -> bool:
    """A model can be talked into repeating anything, so a whisper informs only replies to its own person."""
    people = filter(is_person, reply.audience or ())
    return not line.whisper or all(witnessed(who, line.audience) for who in people)


def hushed(line: Message) -> Message:
    """Keep a whisper's place in a summary's sources, and none of its words."""
    return replace(line, text="…", pictures=(), tools=()) if line.whisper else line


def redacted(who: str, line: Message) -> Message:
    """Of a tool call that somebody else's line set off, leave only the tool's name."""
    if all(use.by == who for use in line.tools):
        return line
    tools = [
        use if use.by == who else ToolUse(f"{line.id}.{number}", use.name, {}, "", use.failed, by=use.by)
        for number, use in enumerate(line.tools, 1)
    ]
    return replace(line, tools=tuple(tools))


def seen_event[E: Event](who: str, event: E) -> E | None:
    is_witness = witnessed(who, None if event.heard_by is UNSET else event.heard_by)
    if isinstance(event, events.RoundFinished):  # Everybody needs to know that the room is free.
        return replace(
            event, replies=tuple(seen(who, event.replies)), error=event.error if is_witness else None
        )
    if is_witness and isinstance(event, events.MessageFinished):
        return replace(event, message=redacted(who, event.message))
    return event if is_witness else None


def seen_setup(who: str, setup: Setup) -> Setup:
    """A guest gets what is named here and nothing else: no secret, lore, tool or profile."""
    if who == OWNER:
        return setup
    cast = setup.cast
    public = Cast(
        [_public(each) for each in cast.characters],
        Person(cast.user.name),
        **{
            name: getattr(cast, name)
            for name in ("title", "scene", "language", "policy", "handoffs", "guests")
        },
    )
    return Setup(
        cast=public,
        model=setup.model,
        memory=setup.memory or cast.memory,
        muted=setup.muted,
        away=setup.away,
        notes=tuple(note for note in setup.notes if witnessed(who, note.audience)),
        practice=setup.practice and replace(setup.practice, coach=None),
        was_shared=True,
    )


def own_setup(person: Person, setup: Setup) -> Setup:
    """Give the setup of a copy of the room, in which `person` is alone with the cast."""
    setup = seen_setup(person.id, setup)
    user = Person(person.name, person.about, person.age)
    notes = tuple(replace(note, audience=_own_audience(person.id, note.audience)) for note in setup.notes)
    return replace(setup, cast=replace(setup.cast, user=user, guests=()), notes=notes, was_shared=False)


def own_entries(who: str, entries: Iterable[Entry]) -> Iterator[Entry]:
    """Give the messages of such a copy. The tree closes over those that `who` did not witness."""
    passed_over: dict[int | None, int | None] = {}
    for entry in entries:
        line, parent = entry.message, passed_over.get(entry.message.parent, entry.message.parent)
        if witnessed(who, line.audience):
            yield replace(entry, message=replace(_own_line(who, line), parent=parent))
        else:
            passed_over[line.id] = parent


def _own_line(who: str, line: Message) -> Message:
    author = line.author_id
    return replace(
        line,
        author_id=OWNER if author == who else f"@other/{line.author}"[:100] if is_person(author) else author,
        audience=_own_audience(who, line.audience),
        tools=tuple(replace(use, by=OWNER) for use in redacted(who, line).tools),
        recalled=(),
    )


def _own_audience(who: str, audience: frozenset[str] | None) -> frozenset[str] | None:
    return audience and frozenset(
        OWNER if each == who else each for each in audience if each == who or not is_person(each)
    )


def _public(character: Character) -> Character:
    shown = ("aliases", "age", "color", "avatar", "voice", "id")
    return Character(character.name, character.persona, **{name: getattr(character, name) for name in shown})
