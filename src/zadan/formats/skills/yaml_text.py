"""Reading YAML that a stranger wrote: as text, lists and tables only, within limits of size and depth."""

import json
from typing import Any

import yaml

from zadan.values.errors import InvalidInput

MAX_DEPTH = 32
MAX_VALUES = 20_000
MAX_EXPANDED = 4_000_000  # Characters, with every alias written out.
_VALUE_SIZE = MAX_EXPANDED // MAX_VALUES


class _TextLoader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):  # type: ignore[misc]
    """Leaves a default such as `no`, `1.10` or `2024-05-01` as it was typed."""

    yaml_implicit_resolvers = {  # noqa: RUF012
        first: [rule for rule in rules if rule[0].endswith((":null", ":merge"))]
        for first, rules in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }


def parse_yaml(text: str, name: object) -> Any:
    try:
        if problem := _beyond_limits(text):
            raise InvalidInput(f"{name} {problem}. Keep a prompt file to plain text, lists and tables.")
        return json.loads(json.dumps(yaml.load(text, _TextLoader)))  # This makes every key a text.
    except yaml.YAMLError as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", "a control character")
        place = f"{name}, line {mark.line + 1}" if mark else name
        raise InvalidInput(
            f"{place}: this is not valid YAML ({problem}). Check its indentation and quotes."
        ) from None


def _beyond_limits(text: str) -> str | None:
    """Measure the file as it would be once expanded, without expanding it."""
    total = 0
    sizes: dict[str | None, int] = {}
    opened: list[tuple[str | None, int]] = []
    for event in yaml.parse(text, _TextLoader):
        if (tag := getattr(event, "tag", None)) not in (None, "tag:yaml.org,2002:str"):
            return f"has the tag {tag!r:.60}"
        if isinstance(event, yaml.AliasEvent):
            total += sizes.get(event.anchor, 0)
        elif isinstance(event, yaml.ScalarEvent):
            sizes[event.anchor] = len(event.value) + _VALUE_SIZE
            total += sizes[event.anchor]
        elif isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, total))
            sizes[event.anchor] = MAX_EXPANDED  # An alias inside its own anchor never ends.
            total += _VALUE_SIZE
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = opened.pop()
            sizes[anchor] = total - start
        if len(opened) > MAX_DEPTH:
            return f"is nested more than {MAX_DEPTH} deep"
        if total > MAX_EXPANDED:
            return f"expands to over {MAX_VALUES:,} values or {MAX_EXPANDED:,} characters"
    return None
