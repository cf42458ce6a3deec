"""Filling a skill's template. Each value goes in once, and is never read as a template itself."""

from collections.abc import Awaitable, Callable, Mapping
from datetime import datetime

from msgspec import Struct
from msgspec.structs import replace

from zadan.decisions.templates.filled import Piece, as_prompt
from zadan.decisions.templates.functions import built_in
from zadan.decisions.templates.grammar import Call, Part, Quoted, Variable
from zadan.decisions.tokens import count_tokens
from zadan.engine.skills.plan import Plan
from zadan.values.model import Request, Sampling

Ask = Callable[[Request], Awaitable[str]]


class Renderer(Struct, frozen=True):
    ask: Ask  # Answers the skills that a template calls.
    now: datetime
    sampling: Sampling = Sampling()  # Goes over each skill's own.

    async def request(self, plan: Plan, given: Mapping[str, str]) -> Request:
        """`given` holds values by name in lower case."""
        template = plan.skill.template
        values = template.defaults | dict(given)
        pieces = [await self._piece(plan, part, values) for part in plan.parts]
        with plan.skill.blamed():
            prompt = as_prompt(pieces)
        sized = replace(prompt, sections={"skill": count_tokens(str(prompt))})
        return Request(sized, self.sampling.over(template.sampling))

    async def _piece(self, plan: Plan, part: Part, values: dict[str, str]) -> Piece:
        match part:
            case Call() if callee := plan.calls.get(part):
                arguments = {name or callee.main: _text(value, values) for name, value in part.arguments}
                return await self.ask(await self.request(callee, values | arguments))
            case Call():
                return built_in(part, self.now)
            case Variable() | Quoted():
                return _text(part, values)
        return part


def _text(value: Variable | Quoted, values: Mapping[str, str]) -> str:
    return value.text if isinstance(value, Quoted) else values.get(value.key, "")
