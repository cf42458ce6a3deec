"""Working out every call that a skill will make, so that a bad one is refused before any model is asked."""

from collections.abc import Set

from msgspec import Struct

from zadan.decisions.templates.functions import is_built_in, is_recall
from zadan.decisions.templates.grammar import Call, Part, variables
from zadan.formats.skills import Shelf, Skill
from zadan.values.errors import InvalidInput

MAX_DEPTH = 8
MAX_CALLS = 50


class Plan(Struct, frozen=True):
    skill: Skill
    parts: tuple[Part, ...]
    main: str  # The variable that a caller's positional argument fills.
    calls: dict[Call, "Plan"]  # Those that are not built in.


class Planner:
    def __init__(self, shelf: Shelf) -> None:
        self.notes: dict[str, None] = {}  # For the person, each once.
        self._shelf = shelf
        self._count = 0

    def plan(self, skill: Skill, given: Set[str], callers: tuple[Skill, ...] = ()) -> Plan:
        """`given` are the variables that have values. A skill passes all of its own to those it calls."""
        self._check_limits(skill, callers)
        parts, inputs = skill.parts(), skill.inputs()
        main = "input" if "input" in inputs else next(iter(inputs), "input")
        given = {key or main for key in given} | skill.template.defaults.keys()
        if missing := [each.name for key, each in inputs.items() if each.required and key not in given]:
            raise InvalidInput(f"{skill.name} needs {', '.join(missing)}. Add {_options(missing)}.")
        if empty := [name for key, name in variables(parts).items() if key not in given]:
            self.notes[f"{skill.name} has no value for {', '.join(empty)}. {_options(empty)} sets it."] = None
        calls = {}
        for call in (part for part in parts if isinstance(part, Call)):
            if callee := self._callee(call, skill, callers):
                calls[call] = self.plan(callee, given | dict(call.arguments).keys(), (*callers, skill))
        return Plan(skill, parts, main, calls)

    def _check_limits(self, skill: Skill, callers: tuple[Skill, ...]) -> None:
        chain = " > ".join(each.name for each in (*callers, skill))
        if skill in callers:
            raise InvalidInput(f"These skills call each other for ever: {chain}. Remove one of the calls.")
        if len(callers) > MAX_DEPTH:
            raise InvalidInput(f"Skills call each other more than {MAX_DEPTH} deep: {chain}. Use fewer.")
        self._count += bool(callers)
        if self._count > MAX_CALLS:
            raise InvalidInput(f"{callers[0].name} makes more than {MAX_CALLS} calls to skills. Use fewer.")

    def _callee(self, call: Call, caller: Skill, callers: tuple[Skill, ...]) -> Skill | None:
        callee = self._shelf.find(call.name, caller)
        if is_built_in(call) and callee in (None, caller):
            if is_recall(call):
                self.notes[f"{call.name} comes out empty: a skill by itself has no memory to search."] = None
            return None
        if callee is None:
            first = (*callers, caller)[0].full_name
            raise InvalidInput(
                f"{caller.name} calls {call.name}, which is neither built in nor a skill inside "
                f"{self._shelf.root}. Give a folder that holds both skills, and then the name: "
                f"zadan skill FOLDER {first}"
            )
        return callee


def _options(names: list[str]) -> str:
    return " ".join(f"--set {name}=VALUE" for name in names)
