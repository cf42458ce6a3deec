"""A model behind an HTTP API."""

import asyncio
import sys
from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing
from importlib import import_module

from msgspec.structs import replace

from zadan.models.apis import Call
from zadan.models.explaining import explain, retired, successor, wrong_kind
from zadan.models.failures import Failure
from zadan.models.fitting import refusals
from zadan.models.habits import SAMPLING, Habits, amendments, guess, known_window
from zadan.models.servers import Server
from zadan.models.tracing import Debug
from zadan.values.errors import ModelError
from zadan.values.events import Notice, Report
from zadan.values.model import Abilities, Chunk, Finish, Request

REASONING_TOKENS = 4096


class RemoteModel:
    def __init__(self, server: Server, name: str, debug: Debug | None = None) -> None:
        self.spec = f"{server.name}:{name}"
        self.abilities = Abilities(window=server.window or known_window(server, name), sees=True)
        self._server, self._name, self._debug = server, name, debug
        self._lookup: asyncio.Task[None] | None = None
        self._checked = False
        self._reported: set[str] = set()
        self._adopt(guess(server, name))

    async def prepare(self, report: Report) -> None:
        self._check()
        if "zadan.models.catalogue" not in sys.modules:  # aiohttp takes long enough to stall other rooms.
            await asyncio.to_thread(import_module, "zadan.models.transport")
        from zadan.models import catalogue

        patience = catalogue.patience(self._server, self.abilities.window)
        if patience is not None and self._lookup is None:
            self._lookup = asyncio.create_task(self._look_up())
        if patience and self._lookup and self._lookup.get_loop() is asyncio.get_running_loop():
            await asyncio.wait([self._lookup], timeout=patience)

    async def _look_up(self) -> None:
        from zadan.models import catalogue

        facts = await catalogue.look_up(self._server, self._name)
        self.abilities = replace(self.abilities, window=facts.window or self.abilities.window)
        if facts.blind:
            self._adopt(self._habits.without("pictures"))
        if facts.not_loaded:
            self._lookup = None  # The first reply loads it, and then its window can be read.

    def _check(self) -> None:
        if self._checked:
            return
        server, name = self._server, self._name
        if kind := wrong_kind(name):
            raise ModelError(f"{name} is {kind} and can't chat. Choose from `zadan models {server.name}`.")
        if server.is_openai and successor(name):  # Other servers reuse the old names.
            raise ModelError(retired(server, name))
        server.check()
        self._checked = True

    async def stream(self, request: Request) -> AsyncGenerator[Chunk]:
        """Ask, and after each refusal ask again in a form that may suit, until no new form is left."""
        self._check()
        calls = [self._write(request, self._habits)]
        first: Failure | None = None
        while True:
            try:
                async with aclosing(self._ask(calls[-1], request)) as chunks:
                    async for chunk in chunks:
                        yield chunk
                return
            except _Wordless as wordless:
                calls.append(self._write(request, wordless.habits))
            except Failure as failure:
                first = first or failure
                others = (self._write(request, new) for new in amendments(calls[-1].habits, failure, request))
                untried = next((call for call in others if not any(map(call.same_as, calls))), None)
                if untried is None or calls[-1].answered:
                    # A server that lacks the API we fell back on has said more in its first refusal.
                    lacking = failure.status == 404 and calls[-1].path != calls[0].path
                    raise explain(first if lacking else failure, self._server, self._name) from None
                calls.append(untried)

    def _write(self, request: Request, habits: Habits) -> Call:
        return Call(self._name, request, habits, origin=f"{self.spec} at {self._server.address}")

    async def _ask(self, call: Call, request: Request) -> AsyncGenerator[Chunk]:
        from zadan.models import transport

        async with aclosing(transport.retrying(lambda: self._attempt(call), self.spec)) as chunks:
            async for chunk in chunks:
                if isinstance(chunk, Finish):
                    chunk = call.seal(self._check_finish(call, chunk, request))
                if not call.answered and not isinstance(chunk, Notice):
                    # Only habits that worked are kept, so a misread complaint costs no setting.
                    call.answered = True
                    self._adopt(call.habits.without(*self._habits.refused))
                    for notice in self._news(request):
                        yield notice
                yield chunk

    async def _attempt(self, call: Call) -> AsyncGenerator[Chunk]:
        from zadan.models import transport

        server = self._server
        if self._debug:
            self._debug({"model": self.spec, "url": server.address + call.path, "request": call.body})
        try:
            async with aclosing(transport.stream(server, call.path, call.body, call.new_reader())) as chunks:
                async for chunk in chunks:
                    yield chunk
        except Failure as failure:
            if self._debug and failure.status > 0 and failure.status != 401:
                response = {"status": failure.status, "error": failure.quoted(server)}
                self._debug({"model": self.spec, "response": response})
            raise

    def _check_finish(self, call: Call, finish: Finish, request: Request) -> Finish:
        """Catch the two ways in which a server that raises no error still fails to answer."""
        habits = call.habits
        if request.words_only and finish.calls:
            if not call.answered and "tool_choice" not in habits.refused:
                raise _Wordless(habits.without("tool_choice"))
            return replace(finish, calls=(), opaque=None)
        limit = request.sampling.max_tokens
        if limit and finish.reason == "length" and call.reader.reasoned and not habits.reasoning_tokens:
            free = (self.abilities.window or sys.maxsize) - request.prompt.tokens - limit
            habits = replace(habits, reasoning_tokens=max(1, min(REASONING_TOKENS, free)))
            if not call.answered:
                raise _Wordless(habits)
            self._adopt(habits)
        return finish

    def _adopt(self, habits: Habits) -> None:
        self._habits = habits
        refused = refusals(habits, habits.api)
        self.abilities = replace(
            self.abilities, calls_tools="tools" not in refused, sees="pictures" not in refused
        )

    def _news(self, request: Request) -> Iterator[Notice]:
        """Report, once each, whatever was asked for and left out."""
        refused = refusals(self._habits, self._habits.api_for(request))
        for feature in sorted(refused - self._reported):
            if feature in (*SAMPLING, "max_tokens") and getattr(request.sampling, feature) is not None:
                text = f"does not accept {feature} as set, so it is left out"
            elif feature == "tools" and request.tools:
                text = (
                    "cannot call tools itself, so this reply has none. Later ones choose them in a step apart"
                )
            elif feature == "pictures" and any(turn.pictures for turn in request.prompt.turns):
                text = "did not accept pictures, so it is only told that one was shown"
            else:
                continue
            self._reported.add(feature)
            yield Notice(f"{self.spec} {text}.")


class _Wordless(Exception):
    """The model finished without a word, and would do better with these habits."""

    def __init__(self, habits: Habits) -> None:
        self.habits = habits
