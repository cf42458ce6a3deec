"""Following, for the readers here, a round that another server plays."""

from collections.abc import Callable

from zadan.values import events
from zadan.values.events import Event
from zadan.web.in_progress import InProgress
from zadan.web.relay.packets import News, SoFar


class Follower:
    """`pass_on` gives readers an event, and `start_afresh` has them read the room again."""

    def __init__(
        self, now: InProgress, pass_on: Callable[[Event], None], start_afresh: Callable[[], None]
    ) -> None:
        self.fence: int | None = None  # Of the round that is being followed.
        self.last_id = 0  # The database may have newer messages, which readers are about to be told of.
        self.version = 0  # Of the room: the last that readers know, wherever it was written.
        self.newest_fence = 0
        self._now, self._pass_on, self._start_afresh = now, pass_on, start_afresh

    def join(self, round: SoFar) -> None:
        if round.fence < self.newest_fence:  # Late news, as from a server that was frozen.
            return
        is_seamless = self.fence is None and round.after == self.version
        self.fence = self.newest_fence = round.fence
        self.last_id = round.last_id
        if not is_seamless:
            self._replace_progress(round.events)

    def hear(self, news: News) -> None:
        event = news.event
        if news.fence is None:
            self._hear_between_rounds(news)
        elif news.fence == self.fence:
            if isinstance(event, events.MessageAdded | events.MessageStarted):
                self.last_id = max(self.last_id, event.message.id)
            elif isinstance(event, events.RoundFinished):
                self.fence, self.version = None, max(self.version, news.version)
            self._pass_on(event)

    def leave(self) -> None:
        """Give up on the round. Readers get what the database has of it."""
        if self.fence is not None:
            self.fence = None
            self._replace_progress([])

    def _hear_between_rounds(self, news: News) -> None:
        if isinstance(news.event, events.LineCorrected):
            self._pass_on(news.event)
        elif isinstance(news.event, events.RoomChanged | events.MessageAdded):
            self.version = max(self.version, news.version)
            self._start_afresh()

    def _replace_progress(self, so_far: list[Event]) -> None:
        for event in (events.RoundFinished(), *so_far):
            self._now.hear(event)
        self._start_afresh()
