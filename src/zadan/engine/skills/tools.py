"""A skill as a typed function, whose parameters are its variables."""

import keyword
from collections.abc import Awaitable, Callable
from datetime import datetime, tzinfo
from inspect import Parameter, Signature
from typing import Annotated

from zadan.engine.skills.plan import Plan, plan
from zadan.engine.skills.rendering import Ask, Renderer
from zadan.formats.skills import Shelf
from zadan.formats.skills.skill import Input
from zadan.tools.functions import function_tool
from zadan.values.tools import Tool, Traits

# Its values go only to a model that the user chose, but a stranger may have written its prompt.
TRAITS = Traits(sends="nothing", seconds=300)

SkillFunction = Callable[..., Awaitable[str]]


def skills_at(path: str, ask: Ask, zone: tzinfo) -> tuple[Tool, ...]:
    """Make a tool of the skill at `path`, or of each in a directory. This reads files."""
    shelf = Shelf(path)
    for error in shelf.broken.values():
        raise error
    names = [skill.name for skill in shelf.skills]
    return tuple(
        function_tool(
            skill_function(plan(shelf, skill), ask, zone),
            zone,
            name=skill.full_name.replace(".", "-") if names.count(skill.name) > 1 else skill.name,
        )
        for skill in shelf.skills
    )


def skill_function(planned: Plan, ask: Ask, zone: tzinfo) -> SkillFunction:
    skill, inputs = planned.skill, planned.inputs()
    keys = {_identifier(key): key for key in inputs}

    async def run(**values: str) -> str:
        given = {keys[name]: value for name, value in values.items() if value}
        return await ask(await Renderer(ask, datetime.now(zone)).request(planned, given))

    parameters = [_parameter(name, inputs[key]) for name, key in keys.items()]
    run.__name__, run.__doc__ = skill.name, skill.description or f"Run the {skill.name} prompt."
    vars(run).update(__signature__=Signature(parameters), zadan_traits=TRAITS)
    return run


def _parameter(name: str, variable: Input) -> Parameter:
    is_needed = variable.required or (name == "input" and not variable.default)
    return Parameter(
        name,
        Parameter.KEYWORD_ONLY,
        default=Parameter.empty if is_needed else variable.default,
        annotation=Annotated[str, variable.description],
    )


def _identifier(key: str) -> str:
    plain = "".join(letter if letter.isascii() and letter.isalnum() else "_" for letter in key)
    return plain if plain[:1].isalpha() and not keyword.iskeyword(plain) else f"the_{plain}"
