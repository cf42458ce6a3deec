"""Any typed Python function as a tool."""

import importlib.util
import inspect
import re
import sys
import zlib
from collections.abc import AsyncIterator, Callable, Iterator
from datetime import tzinfo
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import docstring_parser
import msgspec

from zadan.tools.parameters import Parameters
from zadan.tools.running import call, describe, in_thread
from zadan.tools.signatures import with_type_imports
from zadan.values.errors import InvalidInput
from zadan.values.tools import Job, Tool, ToolOutput, ToolSpec, Traits

MAX_TOOL_NAME = 64
MAX_YIELDED = 100_000  # Far more than fits in a prompt, and an end to an endless generator.


def function_tool(
    function: Callable[..., Any],
    zone: tzinfo,
    *,
    name: str = "",
    traits: Traits | None = None,
    preview: Callable[..., str] | None = None,
) -> Tool:
    """Describe `function` from its signature and docstring. `preview` takes the same arguments."""
    original = function.func if isinstance(function, partial) else function
    name = tool_name(name or getattr(original, "__name__", type(original).__name__))
    doc = docstring_parser.parse(inspect.getdoc(original) or "")
    descriptions = {each.arg_name: _one_line(each.description) for each in doc.params}
    try:
        parameters = with_type_imports(function, partial(Parameters, function, descriptions))
    except RecursionError:
        raise InvalidInput(f"{name} can't be a tool: a type alias refers to itself. Use Any there.") from None
    except (TypeError, NameError, ValueError, ImportError) as error:
        raise InvalidInput(
            f"{name} can't be a tool: {error}. Give its parameters types such as str, int, list or datetime."
        ) from error

    def bind(arguments: dict[str, Any]) -> Job:
        bound = parameters.bind(arguments, zone)
        shown = partial(_run, preview, **bound.arguments) if preview else None
        return Job(partial(_run, function, *bound.args, **bound.kwargs), shown)

    spec = ToolSpec(name, _one_line(doc.description), parameters.schema)
    return Tool(spec, bind, traits or getattr(original, "zadan_traits", Traits()))


def tool_name(name: str) -> str:
    """Give a name the only form that every model server accepts, keeping different names apart."""
    plain = re.sub(r"[^A-Za-z0-9_-]", "_", name)
    if plain == name and len(name) <= MAX_TOOL_NAME:
        return name
    return f"{plain.strip('_')[: MAX_TOOL_NAME - 9] or 'tool'}_{zlib.crc32(name.encode()):08x}"


def run_file(path: Path) -> dict[str, Any]:
    """Run a user's Python file, and return what it defines."""
    if not path.is_file():
        raise InvalidInput(f"There is no file {path}. Check the path, or remove it with --tool none.")
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))  # It may import its neighbours, as it could if run as a script.
    name = f"zadan_tool_{zlib.crc32(bytes(path)):08x}"
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec and spec.loader  # They are missing only for a file that doesn't end in .py.
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except (Exception, SystemExit) as error:
        raise InvalidInput(f"{path} failed to load. {describe(error)}. Fix the file.") from error
    return vars(module)


async def _run(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> ToolOutput:
    match result := await call(function, *args, **kwargs):
        case ToolOutput():
            return result
        case str():
            return ToolOutput(result)
        case AsyncIterator():
            result = await _yielded(result)
    return ToolOutput(await in_thread(lambda: msgspec.json.encode(result, enc_hook=_encode).decode()))


async def _yielded(generator: AsyncIterator[Any]) -> list[Any]:
    items: list[Any] = []
    async for item in generator:
        items.append(item)
        if len(items) == MAX_YIELDED:
            break
    return items


def _encode(value: Any) -> Any:
    if isinstance(value, Iterator):
        return list(islice(value, MAX_YIELDED))
    for method in ("model_dump", "tolist"):  # Pydantic's and NumPy's.
        if hasattr(value, method):
            return getattr(value, method)()
    return str(value)


def _one_line(text: str | None) -> str:
    return " ".join((text or "").split())
