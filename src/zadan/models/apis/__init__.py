"""The wire formats. Each module has a `PATH`, `write` for a request's body, and a `Reader` for its answer."""

from importlib import import_module
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from zadan.models.fitting import fit
from zadan.models.habits import Habits
from zadan.models.reading import Reader
from zadan.values.model import Finish, Request
from zadan.values.prompt import ToolStep


class Sealed(Struct, frozen=True):
    """Signatures and the like, marked so that they go back only to where they came from."""

    owner: str
    value: Any


class Call:
    """One request as it goes over the wire, and what has come of it."""

    def __init__(self, name: str, request: Request, habits: Habits, origin: str) -> None:
        api = import_module(f"{__name__}.{habits.api_for(request)}")
        self.path: str = api.PATH
        self.habits = habits
        self.answered = False
        self._owner = origin + self.path
        steps = tuple(map(self._unseal, request.prompt.steps))
        fitted = fit(replace(request, prompt=replace(request.prompt, steps=steps)), habits)
        self.body: dict[str, Any] = {"model": name, "stream": True, **api.write(fitted, habits)}
        # The reader watches for any stop sequence that the server could not be given.
        given = fitted.sampling.stop or ()
        self._stops = tuple(stop for stop in request.sampling.stop or () if stop and stop not in given)
        self._reader_type: type[Reader] = api.Reader

    def new_reader(self) -> Reader:
        self.reader = self._reader_type(self._stops)
        return self.reader

    def same_as(self, other: Call) -> bool:
        return self.path == other.path and self.body == other.body

    def seal(self, finish: Finish) -> Finish:
        return replace(finish, opaque=Sealed(self._owner, finish.opaque)) if finish.opaque else finish

    def _unseal(self, step: ToolStep) -> ToolStep:
        ours = isinstance(step.opaque, Sealed) and step.opaque.owner == self._owner
        return replace(step, opaque=step.opaque.value if ours else None)
