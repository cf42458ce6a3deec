"""Working out every call that a skill will make, so that a bad one is refused before any model is asked."""

from collections.abc import Iterator, Set

from msgspec import Struct

from zadan.decisions.templates.functions import is_built_in, is_recall
from zadan.decisions.templates.grammar import Call, Part
from zadan.formats.skills import Shelf, Skill
from zadan.formats.skills.skill import Input
from zadan.values.errors import InvalidInput

MAX_DEPTH = 8
MAX_CALLS = 50


class Plan(Struct, frozen=True):
    """A skill and those that it calls, to which it passes all of its variables."""

    skill: Skill
    parts: tuple[Part, ...]
    own_inputs: dict[str, Input]
    calls: dict[Call, Plan]  # Those that are not built in.

    @property
    def main(self) -> str:
        """The variable that a caller's positional argument fills."""
        return "input" if "input" in self.own_inputs else next(iter(self.own_inputs), "input")

    def inputs(self) -> dict[str, Input]:
        """List every variable that the user can set, by name in lower case."""
        found = dict(self.own_inputs)
        for call, callee in self.calls.items():
            passed = {name or callee.main for name, _ in call.arguments}
            found |= {
                key: each for key, each in callee.inputs().items() if not (key in passed or key in found)
            }
        return found

    def check(self, given: Set[str]) -> Iterator[str]:
        """Refuse to run without a required variable, and yield a note on whatever will be empty."""
        name, given = self.skill.name, given | self.skill.template.defaults.keys()
        unset = [each for key, each in self.own_inputs.items() if key not in given]
        if missing := [each.name for each in unset if each.required]:
            raise InvalidInput(f"{name} needs {', '.join(missing)}. Add {_options(missing)}.")
        if empty := [each.name for each in unset]:
            yield f"{name} has no value for {', '.join(empty)}. To give one, add {_options(empty)}."
        for part in self.parts:
            if isinstance(part, Call) and (callee := self.calls.get(part)):
                yield from callee.check(given | {key or callee.main for key, _ in part.arguments})
            elif isinstance(part, Call) and is_recall(part):
                yield f"{part.name} comes out empty, since a skill by itself has no memory to search."


def plan(shelf: Shelf, skill: Skill) -> Plan:
    return _Planner(shelf).plan((skill,))


class _Planner:
    def __init__(self, shelf: Shelf) -> None:
        self._shelf = shelf
        self._calls = 0

    def plan(self, chain: tuple[Skill, ...]) -> Plan:
        """Plan the last skill of `chain`, each of which calls the next."""
        skill, calls = chain[-1], {}
        for part in (parts := skill.parts()):
            if isinstance(part, Call) and (callee := self._callee(part, chain)):
                self._check_limits(chain, callee)
                calls[part] = self.plan((*chain, callee))
        return Plan(skill, parts, skill.inputs(), calls)

    def _check_limits(self, callers: tuple[Skill, ...], callee: Skill) -> None:
        chain = " > ".join(each.name for each in (*callers, callee))
        if callee in callers:
            raise InvalidInput(f"These skills call each other for ever: {chain}. Remove one of the calls.")
        if len(callers) > MAX_DEPTH:
            raise InvalidInput(f"Skills call each other more than {MAX_DEPTH} deep: {chain}. Use fewer.")
        self._calls += 1
        if self._calls > MAX_CALLS:
            raise InvalidInput(f"{callers[0].name} makes more than {MAX_CALLS} calls to skills. Use fewer.")

    def _callee(self, call: Call, chain: tuple[Skill, ...]) -> Skill | None:
        callee = self._shelf.find(call.name, chain[-1])
        if is_built_in(call) and callee in (None, chain[-1]):
            return None
        if callee is None:
            self._shelf.raise_if_broken(call.name)
            raise InvalidInput(
                f"{chain[-1].name} calls {call.name}, which is neither built in nor a skill inside "
                f"{self._shelf.root}. Give a folder that holds both skills, and then the name: "
                f"zadan skill FOLDER {chain[0].full_name}"
            )
        return callee


def _options(names: list[str]) -> str:
    return " ".join(f"--set {name}=VALUE" for name in names)
