"""The room, as programs use it."""

import asyncio
from collections.abc import AsyncGenerator, Iterable, Sequence
from datetime import datetime
from typing import Self, Unpack

from zadan.engine import acting, editing, openings, seeing
from zadan.engine.arguments import check_room, check_types
from zadan.engine.hub import Hub
from zadan.engine.memory.composing import Occasion
from zadan.engine.memory.recalling import as_question
from zadan.engine.opening import open_state
from zadan.engine.options import CastSource, RoomOptions
from zadan.engine.requests import checked_text, next_message, prepare
from zadan.engine.rounds import Opening, Rounds
from zadan.engine.state import RoomState
from zadan.store import messages
from zadan.values.cast import checked_name
from zadan.values.errors import StoreError
from zadan.values.events import Event
from zadan.values.messages import Message, Picture
from zadan.values.prompt import Prompt


class AsyncRoom:
    """A cast of characters and one stored conversation. It opens, or is created, on first use."""

    def __init__(self, name: str, cast: CastSource | None = None, **options: Unpack[RoomOptions]) -> None:
        check_room(name, cast, options)
        self._name = checked_name(str(name))  # A number or a UUID will do.
        self.events = Hub()
        self._cast, self._options = cast, options
        self._rounds: Rounds | None = None
        self._opening = asyncio.Lock()
        self._is_gone = False

    @property
    def name(self) -> str:
        """A guest knows a shared room by a name of their own."""
        room = self._rounds and self._rounds.state.snapshot
        guests = room.setup.cast.guests if room else ()
        return next((each.room for each in guests if room and each.id == acting.seat(room)), self._name)

    async def say(self, text: str, *, pictures: Sequence[Picture] = ()) -> list[Message]:
        """Play one round, and return the characters' replies."""
        return await self.play(_saying(text, pictures))

    async def whisper(self, name: str, text: str, *, pictures: Sequence[Picture] = ()) -> list[Message]:
        """Play a round that only `name` witnesses."""
        check_types(name=name)  # None would have it said aloud.
        opening = _saying(text, pictures, str(name))
        await self.rounds(needing=name)
        return await self.play(opening)

    async def stream(self, text: str, *, pictures: Sequence[Picture] = ()) -> AsyncGenerator[Event]:
        """Play one round as events. It carries on if the caller leaves early, but stops if cancelled."""
        events: asyncio.Queue[Event | None] = asyncio.Queue()
        playing = (await self.rounds()).start(_saying(text, pictures), events.put_nowait)
        playing.task.add_done_callback(lambda _: events.put_nowait(None))
        try:
            while event := await events.get():
                yield event
        except asyncio.CancelledError:
            playing.stop()
            await asyncio.wait([playing.task])
            raise
        await playing.result()

    async def retry(self) -> list[Message]:
        """Have the last reply written again. The old one stays, on a branch of its own."""
        return await self.play(openings.retrying)

    async def append(
        self,
        author: str,
        text: str,
        *,
        at: datetime | str | None = None,
        audience: Iterable[str] | None = None,
    ) -> Message:
        """Store a line without calling a model. All who are present hear it, unless `audience` says who."""
        check_types(author=author, text=text, audience=audience or ())
        return await editing.append(await self.state(), author, text, at, audience)

    async def edit(self, id: int | str, text: str) -> Message:
        """Start a new branch on which that message reads `text`. `retry` then gets it an answer."""
        check_types(text=text)
        return await editing.edit(await self.state(), id, text)

    async def undo(self) -> list[Message]:
        """Step back to before the last round, and return what left the branch."""
        return await editing.undo(await self.state())

    async def forget(self, id: int | str) -> None:
        """Erase a message for good, with every summary and cache that may hold its words."""
        await editing.forget(await self.state(), id)

    async def messages(self) -> list[Message]:
        """Read the current branch, oldest first."""
        return await (await self.state()).inspect(
            lambda sql, room: seeing.seen(room, messages.branch(sql, room.id))
        )

    async def prompt(self, name: str, text: str | None = None) -> Prompt:
        """Show what `name` would be sent if the person now said `text`. Nothing is sent or stored."""
        check_types(name=name, text=text or "")
        rounds = await self.rounds(needing=name)
        state = rounds.state
        await state.refresh()
        setup, speaker = state.setup, state.setup.cast.named(name)
        line = None
        if text and speaker.id not in setup.away:
            line = next_message(state, acting.person_in(state.snapshot), checked_text(text), setup.audience)
        reply = next_message(state, speaker, "", setup.audience)
        occasion = Occasion(reply=reply, supposed=line, question=as_question(line, setup.cast))
        if setup.was_shared:
            from zadan.engine.memory.showing import shown_prompt

            return await shown_prompt(state, speaker, occasion)
        tools = await rounds.equipment.of(speaker, ask=False)
        request = (await prepare(state, speaker, occasion, tools)).request
        if tools:
            from zadan.engine.tooling import as_sent

            request = as_sent(request, tools, state.model(speaker.model))
        return request.prompt

    async def close(self, patience: float | None = None) -> None:
        """Stop any round, wait a little (or `patience` seconds) for a summary, and let go of the database."""
        if rounds := self._rounds:
            self._rounds, self._is_gone = None, rounds.state.database.location == ":memory:"
            try:
                await rounds.close(patience)
            finally:
                if rounds.state.owns_database:
                    await rounds.state.database.close()

    async def __aenter__(self) -> Self:
        await self.rounds()
        return self

    async def __aexit__(self, kind: type[BaseException] | None, *details: object) -> None:
        await self.close(0 if kind else None)

    # Features and faces are built on these three.

    async def play(self, opening: Opening) -> list[Message]:
        return await (await self.rounds()).start(opening).result()

    async def state(self) -> RoomState:
        return (await self.rounds()).state

    async def rounds(self, *, needing: str | None = None) -> Rounds:
        """Open the room if need be, but not if it turns out to have no character called `needing`."""
        async with self._opening:
            if self._is_gone:
                raise StoreError(
                    f"The room {self.name!r} was only in memory, and has been closed. Open a new one."
                )
            if self._rounds is None:
                state = await open_state(self._name, self._cast, self._options, self.events, needing)
                self._rounds = Rounds(state)
                await self._give_tools(self._rounds)
            return self._rounds

    async def _give_tools(self, rounds: Rounds) -> None:
        if (tools := self._options.get("tools")) is None:
            return
        names = [tool for tool in tools if isinstance(tool, str)]
        try:
            await rounds.equipment.give_everyone(names, remember=self._options.get("remember", True))
        except BaseException:
            await self.close(0)
            raise


def _saying(text: str, pictures: Sequence[Picture], to: str | None = None) -> Opening:
    check_types(text=text, pictures=pictures)
    return openings.saying(text, to=to, pictures=pictures)
