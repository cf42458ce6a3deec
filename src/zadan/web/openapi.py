"""The OpenAPI document, made from the table of routes."""

import inspect
from collections.abc import Callable, Sequence
from importlib.metadata import version
from typing import Any

import msgspec
from starlette.responses import Response

from zadan.web.endpoint import Endpoint
from zadan.web.errors import Failure

JSON = "application/json"

_Describe = Callable[[Any], dict[str, Any]]


def document(endpoints: Sequence[Endpoint]) -> dict[str, Any]:
    shapes: list[Any] = []
    schemas: list[dict[str, Any]] = []

    def describe(shape: Any) -> dict[str, Any]:
        """Give a schema to be filled in below, where all of them share one set of components."""
        shapes.append(shape)
        schemas.append({})
        return schemas[-1]

    paths: dict[str, dict[str, Any]] = {}
    for endpoint in endpoints:
        paths.setdefault(endpoint.path, {})[endpoint.method.lower()] = _operation(endpoint, describe)
    filled, components = msgspec.json.schema_components(shapes, ref_template="#/components/schemas/{name}")
    for schema, content in zip(schemas, filled, strict=True):
        schema.update(content)
    return {
        "openapi": "3.1.0",
        "info": {"title": "zadan", "version": version("zadan")},
        "security": [{"token": []}],
        "paths": paths,
        "components": {
            "schemas": components,
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


def _operation(endpoint: Endpoint, describe: _Describe) -> dict[str, Any]:
    failure = {
        "description": "What went wrong, and what to do.",
        "content": {JSON: {"schema": describe(Failure)}},
    }
    operation: dict[str, Any] = {
        "operationId": endpoint.name,
        "summary": inspect.getdoc(endpoint.handler),
        "parameters": _parameters(endpoint, describe),
        "responses": {str(endpoint.status): _success(endpoint, describe), "default": failure},
    }
    if body := endpoint.signature.parameters.get("body"):
        operation["requestBody"] = {"content": {JSON: {"schema": describe(body.annotation)}}}
    elif endpoint.takes:
        operation["requestBody"] = {"required": True, "content": {endpoint.takes: {}}}
    return operation


def _parameters(endpoint: Endpoint, describe: _Describe) -> list[dict[str, Any]]:
    listed = [
        {
            "name": name,
            "in": "path" if name in endpoint.param_convertors else "query",
            "required": parameter.default is parameter.empty,
            "schema": describe(str if name == "room" else parameter.annotation),
        }
        for name, parameter in endpoint.signature.parameters.items()
        if name not in ("request", "visit", "body")
    ]
    return listed + [{"name": name, "in": "header", "schema": describe(str)} for name in endpoint.headers]


def _success(endpoint: Endpoint, describe: _Describe) -> dict[str, Any]:
    shape = endpoint.signature.return_annotation
    if shape is None:
        return {"description": "Nothing."}
    media_type, shape = endpoint.gives or ("*/*", None) if shape is Response else (JSON, shape)
    return {"description": "Done.", "content": {media_type: {"schema": describe(shape)} if shape else {}}}
