"""A room's events as server-sent events."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from contextlib import suppress

import msgspec
from sse_starlette import EventSourceResponse
from starlette.requests import Request
from starlette.responses import Response

from zadan.decisions import sharing
from zadan.engine import seeing
from zadan.formats.markdown import to_html
from zadan.values import events
from zadan.values.errors import NotFound, StoreError
from zadan.web.api import event_views as views
from zadan.web.api.live_markdown import LiveMarkdown
from zadan.web.api.message_views import PAGE_LENGTH, page_of, views_of
from zadan.web.api.room_views import room_view
from zadan.web.reader import Reader
from zadan.web.registry import OpenRoom

PING_SECONDS = 15
STUCK_SECONDS = 60


async def follow(request: Request, room: OpenRoom, after: str = "", display: bool = False) -> Response:
    """Follow a room. It resumes from Last-Event-ID or `after` if it can, and else starts with a Resync."""
    frames = Stream(room, display).frames(request.headers.get("last-event-id") or after)
    return EventSourceResponse(frames, ping=PING_SECONDS, send_timeout=STUCK_SECONDS)


class Stream:
    """One reader's view of a room."""

    def __init__(self, room: OpenRoom, display: bool) -> None:
        self._room, self._feed, self._display = room, room.feed, display
        self._seat = room.seat
        self._has_begun = False
        self._markdown: LiveMarkdown | None = None  # None until it has seen a reply from its start.

    async def frames(self, last_id: str) -> AsyncIterator[bytes]:
        # On a StoreError the client reconnects, and is told what is wrong.
        with self._feed.reading(last_id) as reader, suppress(StoreError):
            await self._feed.relay.link.flush()  # So that a line sent to another server next is relayed.
            yield b"retry: 1000\n\n"
            with suppress(NotFound):
                while not self._feed.has_ended:
                    if batch := await (self._resync(reader) if reader.is_stale else self._news(reader)):
                        yield batch
                    self._has_begun = True
                    await reader.wait()
            yield _frame(views.RoomRemoved())

    async def _news(self, reader: Reader) -> bytes:
        news = self._heard(reader.take())
        return b"".join([_frame(await self._view(each), self._feed.id_of(each)) for each in news])

    def _heard[E: events.Event](self, told: Iterable[E | None]) -> list[E]:
        """Every event passes through here, whichever server it began on."""
        return [heard for each in told if each and (heard := sharing.seen_event(self._seat, each))]

    async def _resync(self, reader: Reader) -> bytes:
        room, feed, now = self._room, self._feed, self._feed.now
        lines = await room.state.inspect(lambda sql, here: seeing.page(sql, here, PAGE_LENGTH + 1))
        # Nothing is awaited from the read until the Resync is made, so it shows one moment.
        earlier, reader.is_stale, last_id = self._heard(reader.take()), False, feed.id_of()
        reply = next(iter(sharing.seen(self._seat, filter(None, [now.reply]))), None)
        if feed.follower.fence is not None:
            lines = [each for each in lines if each.id <= feed.follower.last_id]
        elif feed.is_held_elsewhere and lines and lines[-1].status == "interrupted":
            reply = lines[-1]
        resync = self._present()
        page = await page_of(room, lines, PAGE_LENGTH, self._display)
        resync.messages, resync.more = (
            [each for each in page.messages if not reply or each.id != reply.id],
            page.more,
        )
        resync.reply = (await views_of(room, [reply], self._display))[0] if reply else None
        # These carry no id: a reader that is cut off among them must still get the Resync.
        frames = [_frame(await self._view(each)) for each in earlier if self._has_begun]
        self._markdown = LiveMarkdown(reply.text) if reply else None
        return b"".join([*frames, _frame(resync, last_id)])

    def _present(self) -> views.Resync:
        feed, now = self._feed, self._feed.now
        # A round counts as busy for a moment after its RoundFinished, but has given up its turn by then.
        is_playing = self._room.rounds.is_busy and self._room.state.turn.locked()
        is_relayed = feed.follower.fence is not None
        return views.Resync(
            room=room_view(self._room),
            messages=[],
            more=False,
            reply=None,
            calls=self._heard(now.calls.values()),
            questions=self._heard(now.questions.values()),
            progress=next(iter(self._heard([now.progress])), None),
            error=next((ending.error for ending in self._heard([now.ending])), None),
            busy=is_playing or is_relayed or feed.is_held_elsewhere,
            elsewhere=feed.is_held_elsewhere and not is_relayed,
        )

    async def _view(self, event: events.Event) -> object:
        match event:
            case events.TextDelta():
                delta = views.TextDelta(event.message_id, event.text, number=event.number)
                if self._display and self._markdown and (text := self._markdown.add(event.text)):
                    delta.html = await asyncio.to_thread(to_html, text)
                return delta
            case events.TextReplaced():
                self._markdown = LiveMarkdown(event.text)
            case events.MessageAdded() | events.MessageStarted() | events.MessageFinished():
                self._markdown = LiveMarkdown()
                [message] = await views_of(self._room, [event.message], self._display)
                return getattr(views, type(event).__name__)(message, number=event.number)
            case events.RoundFinished():
                return views.RoundFinished(
                    [each.id for each in event.replies], event.error, number=event.number
                )
        return event


def _frame(event: object, id: str = "") -> bytes:
    data = msgspec.json.encode(event, order="deterministic")  # An audience is a set.
    return (b"id: %s\n" % id.encode() if id else b"") + b"data: %s\n\n" % data
