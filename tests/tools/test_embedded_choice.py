"""The schemas of the choosing step, against llama.cpp's real grammar compiler."""

import json
from dataclasses import dataclass
from datetime import UTC

import jsonschema
from msgspec.structs import replace

from tests.support.tiny_model import tiny_model
from zadan.engine.tooling import decision
from zadan.models import open_model
from zadan.tools.functions import function_tool
from zadan.values.model import Request
from zadan.values.prompt import Prompt, Turn
from zadan.values.settings import Settings
from zadan.values.tools import ToolSpec


@dataclass
class Switch:
    on: bool


def flip(switch: Switch): ...


async def test_nested_types_and_a_servers_own_references_constrain_the_arguments():
    nested = function_tool(flip, UTC)
    properties = {"a": {"type": "boolean"}, "b": {"$ref": "#/properties/a"}}
    schema = {
        "type": "object",
        "properties": properties,
        "required": ["a", "b"],
        "additionalProperties": False,
    }
    tools = [nested, replace(nested, spec=ToolSpec("served", "", schema))]
    request = decision.to_choose(Request(Prompt(turns=(Turn("user", "Go."),))), tools, "Go.", [])
    model = open_model(tiny_model(), Settings())

    for tool, option in zip(tools, request.schema["anyOf"][1:], strict=True):
        forced = replace(request, schema=request.schema | {"anyOf": [option]})
        call = decision.chosen_call("".join([each async for each in model.stream(forced)][:-1]))

        assert call.name == tool.spec.name
        jsonschema.validate(json.loads(call.arguments), tool.spec.parameters)
