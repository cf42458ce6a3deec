"""Bringing chats in from a file."""

import asyncio
import itertools
import os
import threading
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TypedDict, Unpack

from msgspec.structs import replace

from zadan.engine import acting
from zadan.engine.opening import checked, with_cast
from zadan.engine.state import zone_named
from zadan.formats.casts import load_cast
from zadan.formats.transcripts.reading import read_transcripts
from zadan.formats.transcripts.source import Source
from zadan.formats.transcripts.speakers import Speakers
from zadan.models import open_model
from zadan.settings import load_settings
from zadan.store import importing, leases, rooms, steps
from zadan.store.database import Database, Sql
from zadan.store.rooms import Snapshot
from zadan.values.cast import GUEST, MAX_NAME_LENGTH, Cast, Person, checked_name
from zadan.values.errors import InvalidInput
from zadan.values.room import Setup
from zadan.values.transcript import Entry, ImportReport, Transcript

RETRY_SECONDS = 0.2
READING_SHARE = 0.5  # Of the time. The rest goes on indexing.
_REPORT_EVERY = 500


class ImportOptions(TypedDict, total=False):
    room: str | None  # Without it, each chat gets a room of its own.
    cast: Cast | None  # In place of the room's, or of one made from the speakers.
    person: str | None  # The speaker who is the user, where the file does not say.
    model: str | None
    timezone: str | None  # The room's, and that of times that name none.
    name: str | None  # What the file is called, if its path does not say.


async def import_file(
    database: Database,
    path: str | os.PathLike[str],
    *,
    progress: Callable[[float], None] | None = None,
    **options: Unpack[ImportOptions],
) -> ImportReport:
    """Import every chat in a file, or else none. Lines that a room already has are not added again.

    `progress` is told the share that is done, from another thread.
    """
    if unknown := options.keys() - ImportOptions.__annotations__.keys():
        raise TypeError(f"An import has no option called {unknown.pop()!r}.")
    cancelled = threading.Event()

    def advance(share: float) -> None:
        if cancelled.is_set():
            raise InvalidInput("The import was stopped. Nothing was added.")
        if progress:
            progress(share)

    def work(sql: Sql) -> ImportReport:
        source = Source(Path(path).expanduser(), options.get("name") or os.fspath(path))
        return _Import(sql, source, options, advance).run()

    while True:
        writing = asyncio.ensure_future(database.write(acting.carried(work)))
        try:
            return await asyncio.shield(writing)
        except leases.Busy:
            await asyncio.sleep(RETRY_SECONDS)
        except asyncio.CancelledError:
            cancelled.set()
            await asyncio.gather(writing, return_exceptions=True)
            raise


class _Import:
    def __init__(self, sql: Sql, source: Source, options: ImportOptions, advance: Callable[[float], None]):
        self.sql, self.source, self.advance = sql, source, advance
        self.room = None if (room := options.get("room")) is None else checked_name(room)
        self.cast, self.person = options.get("cast"), options.get("person")
        self.model, self.timezone = options.get("model"), options.get("timezone")
        self.host, self.settings = acting.actor(), acting.own_settings(load_settings())
        self.stand_in = load_cast(["assistant"], user=self.settings.user)  # Until the speakers are known.
        self.names: dict[str, None] = {}
        self.counts = Counter(imported=0, alternatives=0, known=0)
        self.done = 0.0
        self.known: dict[int, dict[str, int]] = {}  # The last room's fingerprints, for the next chat.

    def run(self) -> ImportReport:
        self.sql.allow_pauses()
        if self.model:
            open_model(self.model, self.settings)  # A misspelt name is refused before a room remembers it.
        existing = self.room and rooms.find(self.sql, self.host, self.room)
        remembered = rooms.load(self.sql, existing).setup.timezone if existing else None
        zone = zone_named(self.timezone or remembered or self.settings.timezone)
        for transcript in read_transcripts(self.source, zone):
            self._take(transcript)
        if not self.names:
            raise self.source.unreadable("holds no messages")
        skipped, notes = tuple(self.source.skipped), tuple(self.source.notes)
        self.advance(1)
        return ImportReport(tuple(self.names), skipped=skipped, notes=notes, **self.counts)

    def _take(self, transcript: Transcript) -> None:
        entries = iter(transcript.entries)
        first = next(entries, None)
        if not (first or transcript.setup):
            return
        name = self.room or self._name_for(transcript, first)
        self.names[name] = None
        room, is_new = self._open(name, transcript.setup)
        entries = itertools.chain([first] if first else [], entries)
        if is_new and transcript.setup:
            self._restore(room, entries, transcript)
        elif is_new and not self.cast:
            self._start(room, entries)
        else:
            self._extend(room, entries, name, is_new)

    def _name_for(self, transcript: Transcript, first: Entry | None) -> str:
        """Find the room that this chat went to before, or else a name that no other chat has."""
        words = "".join(letter if letter.isprintable() else " " for letter in transcript.name[:1000]).split()
        stem = " ".join(words)[:MAX_NAME_LENGTH].strip() or "imported"
        # Thousands of chats may be called "New chat", and each would try all the numbers before its own.
        mark = importing.Fingerprints().of(first)[:6] if first else "0"
        suffixes = itertools.chain("23456789", [mark], (f"{mark}-{each}" for each in itertools.count(2)))
        numbered = (f"{stem[: MAX_NAME_LENGTH - 16]}-{suffix}" for suffix in suffixes)

        def fits(name: str) -> bool:
            room = rooms.find(self.sql, self.host, name)
            if room is None or rooms.load(self.sql, room).setup.was_shared:
                return rooms.locate(self.sql, self.host, name) is None
            return importing.has(self.sql, room, first) if first else not rooms.load(self.sql, room).last_id

        return next(filter(fits, itertools.chain([stem], numbered)))

    def _open(self, name: str, given: Setup | None) -> tuple[Snapshot, bool]:
        """Lock the room. A new one has no model yet, and gets the user's own when it is first opened."""
        created = rooms.create(self.sql, self.host, name, given or Setup(cast=self.stand_in))
        room = rooms.lock(self.sql, created.id if created else rooms.existing(self.sql, self.host, name))
        leases.require_free(self.sql, room)
        setup = room.setup
        if setup.was_shared:  # A file could put words in a guest's mouth.
            raise InvalidInput(
                f"{name} has been shared, so nothing can be imported into it. Use another room."
            )
        setup = replace(setup, model=self.model or setup.model, timezone=self.timezone or setup.timezone)
        rooms.save_setup(self.sql, room, checked(with_cast(setup, self.cast) if self.cast else setup))
        return rooms.load(self.sql, room.id, room), created is not None

    def _restore(self, room: Snapshot, entries: Iterable[Entry], transcript: Transcript) -> None:
        self._graft(room, entries, None)
        for summary in transcript.summaries:
            steps.save(self.sql, room.id, summary.reader, summary.track, summary.step)

    def _start(self, room: Snapshot, entries: Iterable[Entry]) -> None:
        speakers = Speakers(None, self.settings.user or Person(), self.person)
        self._graft(room, entries, speakers)
        rooms.save_setup(self.sql, room, replace(room.setup, cast=speakers.cast(self.stand_in)))
        if speakers.person is None:
            self.source.note(
                "Every speaker became a character. If one is you, remove the room and import with --me NAME."
            )

    def _extend(self, room: Snapshot, entries: Iterable[Entry], name: str, is_new: bool) -> None:
        cast = room.setup.cast
        speakers = Speakers(cast, cast.user, self.person)
        self._graft(room, entries, speakers)
        if is_new and speakers.person and cast.user == Person() and not cast.find(speakers.person):
            named = replace(cast, user=Person(speakers.person))
            rooms.save_setup(self.sql, room, replace(room.setup, cast=named))
        if speakers.outsiders:
            listed = ", ".join(itertools.islice(speakers.outsiders.values(), 10))
            self.source.note(
                f"Not in the cast of {name}, so they will not answer: {listed}. --cast adds them."
            )

    def _graft(self, room: Snapshot, entries: Iterable[Entry], speakers: Speakers | None) -> None:
        self.known = {room.id: self.known.get(room.id) or importing.fingerprints(self.sql, room.id)}
        graft = importing.Graft(self.sql, room, self.known[room.id])
        for count, entry in enumerate(entries):
            line = speakers.place(entry.message) if speakers else entry.message
            if any(who.startswith(GUEST) for who in (line.author_id, *(line.audience or ()))):
                raise InvalidInput("The file would put words in a guest's mouth. Export the room again.")
            graft.add(entry, line)
            if not count % _REPORT_EVERY:
                self._report(READING_SHARE)
        for share in graft.join():
            self._report(READING_SHARE + (1 - READING_SHARE) * share)
        self.counts.update(graft.counts)

    def _report(self, share: float) -> None:
        self.done = max(self.done, self.source.progress * share)
        self.advance(self.done)
