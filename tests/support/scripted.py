"""A model that says what a test tells it to, and records what it was asked."""

import asyncio

from zadan.values.messages import Usage
from zadan.values.model import Abilities, Finish


class ScriptedModel:
    """Each answer is a text, an exception, or a list of chunks, exceptions and events to wait for.

    `script` is a list of answers, the last of which repeats, or a function from a request to one.
    """

    def __init__(self, script=("Okay.",), *, spec="test:scripted", **abilities):
        self.spec = spec
        self.abilities = Abilities(**abilities)
        self.requests = []
        self._script = script

    async def prepare(self, report):
        pass

    async def stream(self, request):
        self.requests.append(request)
        if callable(self._script):
            answer = self._script(request)
        else:
            answer = self._script[min(len(self.requests), len(self._script)) - 1]
        chunks = answer if isinstance(answer, list) else [answer]
        for chunk in chunks:
            if isinstance(chunk, Exception):
                raise chunk
            if isinstance(chunk, asyncio.Event):
                await chunk.wait()
            else:
                yield chunk
        if not (chunks and isinstance(chunks[-1], Finish)):
            yield Finish(usage=Usage(input=10, output=2))

    @property
    def prompts(self):
        return [str(request.prompt) for request in self.requests]
