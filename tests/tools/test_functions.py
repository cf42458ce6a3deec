import asyncio
import json
import subprocess
import sys
from dataclasses import dataclass
from datetime import date, datetime
from functools import partial
from pathlib import Path
from typing import Annotated, Literal
from zoneinfo import ZoneInfo

import jsonschema
import pydantic
import pytest
from hypothesis import given
from hypothesis import strategies as st

from zadan.tools.functions import function_tool, run_file, tool_name
from zadan.tools.running import within
from zadan.values.errors import InvalidInput, ToolError

TOKYO = ZoneInfo("Asia/Tokyo")


async def run(function, **arguments):
    return (await within(5, function_tool(function, TOKYO).bind(arguments).run)).text


def book(title: str, start: datetime, guests: int = 1, room: Literal["A", "B"] | None = "A") -> str:
    """Book a table.

    Args:
        title: What it is
            for.
        guests: How many come.
    """
    return f"{title} {start.isoformat()} {guests!r} {room}"


def test_the_schema_comes_from_the_signature_and_the_docstring():
    spec = function_tool(book, TOKYO).spec

    assert (spec.name, spec.description) == ("book", "Book a table.")
    assert spec.parameters["required"] == ["title", "start"]
    assert spec.parameters["properties"]["title"] == {"type": "string", "description": "What it is for."}
    assert spec.parameters["properties"]["guests"] == {"type": "integer", "description": "How many come."}


@pytest.mark.parametrize(
    "doc",
    [":param city: Where.", "Parameters\n----------\ncity : str\n    Where.", "Args:\n    city: Where."],
)
def test_the_usual_docstring_styles_are_read(doc):
    def weather(city: str, unit: Annotated[str, "C or F."] = "C"): ...

    weather.__doc__ = f"Weather.\n\n{doc}"
    properties = function_tool(weather, TOKYO).spec.parameters["properties"]

    assert [each["description"] for each in properties.values()] == ["Where.", "C or F."]


@pytest.mark.parametrize(
    "written", ["2027-01-06T15:00", "2027-01-06 15:00:00", "2027-01-06T06:00:00Z", "2027-01-06T01:00-05:00"]
)
async def test_a_datetime_arrives_in_the_persons_zone(written):
    assert await run(book, title="Tea", start=written) == "Tea 2027-01-06T15:00:00+09:00 1 A"


@dataclass
class Visit:
    at: datetime | None


async def test_a_datetime_inside_a_structure_does_too():
    def plan(visits: list[Visit], span: tuple[datetime, date]):
        return [str(visits[0].at.tzinfo), str(span[0].tzinfo), span[1]]

    result = await run(plan, visits=[{"at": "2027-01-06"}], span=["2027-01-06T00:00Z", "2027-01-07"])

    assert json.loads(result) == ["Asia/Tokyo", "Asia/Tokyo", "2027-01-07"]


async def test_a_quoted_number_is_a_number_and_null_is_the_default_unless_none_is_allowed():
    assert (await run(book, title="", start="2027-01-06", guests="3")).endswith(" 3 A")
    assert (await run(book, title="", start="2027-01-06", guests=None, room=None)).endswith(" 1 None")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"title": "Tea"}, "start"),
        ({"title": "Tea", "start": "tomorrow"}, "tomorrow"),
        ({"title": "Tea", "start": 15}, "15"),
        ({"title": "Tea", "start": "2027-01-06", "room": "C"}, "room"),
        ({"title": "Tea", "start": "2027-01-06", "colour": "red"}, "colour"),
    ],
)
def test_arguments_that_do_not_fit_are_refused_before_anything_runs(arguments, cause):
    with pytest.raises(ToolError, match=f"Invalid arguments: .*{cause}.* takes title, start"):
        function_tool(book, TOKYO).bind(arguments)


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text() | st.datetimes().map(str),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3),
    max_leaves=4,
)


@given(st.fixed_dictionaries({"title": st.text(), "start": JSON}, optional={"guests": JSON, "room": JSON}))
def test_any_json_is_either_refused_clearly_or_arrives_with_the_right_types(arguments):
    try:
        job = function_tool(book, TOKYO).bind(arguments)
    except ToolError as error:
        assert str(error).startswith("Invalid arguments")
    else:
        assert asyncio.run(job.run()).text.split()[-1] in ("A", "B", "None")


class Street(pydantic.BaseModel):
    name: str


class Home(pydantic.BaseModel):
    street: Street


async def test_pydantic_models_and_paths_go_in_and_come_out():
    async def move(home: Home, plan: Path):
        return {"home": home, "plan": plan.name}

    arguments = {"home": {"street": {"name": "銀座"}}, "plan": "a/b.txt"}

    jsonschema.validate(arguments, function_tool(move, TOKYO).spec.parameters)
    assert await run(move, **arguments) == '{"home":{"street":{"name":"銀座"}},"plan":"b.txt"}'
    with pytest.raises(ToolError, match="street"):
        await run(move, home={}, plan="x")


async def test_every_kind_of_callable_works():
    def add(a: int, b: int = 10, /, *more, c=0, **rest):
        yield a + b + c

    class Doubler:
        async def __call__(self, n: int):
            return n * 2

    assert await run(add, a=1, c=5) == "[16]"
    assert await run(partial(add, 100), b=1) == "[101]"
    assert await run(Doubler(), n=4) == "8"
    assert await run(lambda: None) == "null"


def test_a_parameter_that_json_cannot_carry_is_named():
    def plot(canvas: subprocess.Popen): ...

    with pytest.raises(InvalidInput, match="plot can't be a tool: Popen"):
        function_tool(plot, TOKYO)


@given(st.text(min_size=1), st.text(min_size=1))
def test_any_name_becomes_one_that_servers_accept(first, second):
    name = tool_name(first)

    assert name.isascii() and name.replace("-", "a").replace("_", "a").isalnum() and len(name) <= 64
    assert (name == tool_name(second)) == (first == second)


@pytest.mark.parametrize(
    "error", [SystemExit(3), KeyboardInterrupt(), StopIteration(), asyncio.CancelledError()]
)
async def test_no_exception_in_a_tool_escapes(error):
    def plain():
        raise error

    async def awaited():
        raise error

    for function in (plain, awaited):
        with pytest.raises(ToolError, match=type(error).__name__):
            await run(function)


def test_a_hung_function_does_not_delay_exit():
    script = """if True:
        import asyncio, threading
        from zadan.tools.running import call, within
        asyncio.run(within(0.01, lambda: call(threading.Event().wait)))
    """
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=60)

    assert "No result came within 0.01 seconds" in done.stderr


MODERN = """
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Literal

if TYPE_CHECKING:
    import decimal
    from datetime import date, datetime as Moment

    from never_installed import Report

type Size = Annotated[Literal["S", "L"], "How big."]
type Several[T] = list[T]
type When = Moment | None


def order(size: Size, at: When, stays: Several[Stay], tip: decimal.Decimal, *rest: Report) -> Report:
    return [size, str(at.tzinfo), stays[0].day.year, type(tip).__name__]


@dataclass
class Stay:
    day: date


def report(about: Report): ...
"""


@pytest.mark.parametrize("future", ["", "from __future__ import annotations"])
async def test_aliases_later_classes_and_imports_for_type_checkers_all_work(tmp_path, future):
    (tmp_path / "modern.py").write_text(future + MODERN)
    defined = run_file(tmp_path / "modern.py")
    order = defined["order"]

    arguments = {"size": "L", "at": "2027-01-06T09:00", "stays": [{"day": "2027-01-07"}], "tip": "0.1"}
    assert json.loads(await run(order, **arguments)) == ["L", "Asia/Tokyo", 2027, "Decimal"]
    assert function_tool(order, TOKYO).spec.parameters["properties"]["size"]["description"] == "How big."
    with pytest.raises(ToolError, match="size"):
        await run(order, **arguments | {"size": "XL"})
    with pytest.raises(InvalidInput, match=r"report can't be a tool.*never_installed"):
        function_tool(defined["report"], TOKYO)


async def test_a_type_may_be_local_and_defined_later():
    def area(box: Box, scale: Scale = 1):
        return box.side**2 * scale

    @dataclass
    class Box:
        side: int

    type Scale = int

    assert await run(area, box={"side": 3}, scale="2") == "18"


async def test_an_async_generator_gives_what_it_yields():
    async def count(up_to: int):
        for number in range(up_to):
            yield number

    assert await run(count, up_to=3) == "[0,1,2]"
