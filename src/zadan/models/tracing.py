"""Showing what passes between zadan and a model, for `--debug`."""

from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from typing import Any

import msgspec

from zadan.values.errors import ModelError
from zadan.values.events import Report
from zadan.values.model import Abilities, Chunk, Finish, Model, Request, Restart

Debug = Callable[[dict[str, Any]], None]


class Traced:
    """A model that reports each response. One with a wire format reports its own `requests`."""

    def __init__(self, model: Model, debug: Debug, *, requests: bool) -> None:
        self.spec = model.spec
        self._model, self._debug, self._requests = model, debug, requests

    @property
    def abilities(self) -> Abilities:
        return self._model.abilities

    @abilities.setter
    def abilities(self, abilities: Abilities) -> None:
        self._model.abilities = abilities

    async def prepare(self, report: Report) -> None:
        await self._model.prepare(report)

    async def stream(self, request: Request) -> AsyncGenerator[Chunk]:
        if self._requests:
            self._debug({"model": self.spec, "request": msgspec.to_builtins(request)})
        pieces: list[str] = []
        ending: dict[str, Any] = {"reason": "interrupted"}
        try:
            async with aclosing(self._model.stream(request)) as chunks:
                async for chunk in chunks:
                    if isinstance(chunk, str):
                        pieces.append(chunk)
                    elif isinstance(chunk, Restart):
                        pieces.clear()
                    elif isinstance(chunk, Finish):
                        ending = msgspec.to_builtins(chunk)
                    yield chunk
        except ModelError as error:
            ending = {"error": str(error)}
            raise
        finally:
            self._debug({"model": self.spec, "response": {"text": "".join(pieces), **ending}})
