"""A function's parameters: as a JSON schema for the model, and as a check on what the model sends."""

import inspect
from collections.abc import Callable, Mapping
from datetime import datetime, tzinfo
from pathlib import PurePath
from typing import Any, TypeAliasType

import msgspec
from msgspec import UNSET
from msgspec import inspect as shapes

from zadan.tools.signatures import typed_signature
from zadan.values.errors import ToolError

_MOMENT = "Local date and time, as YYYY-MM-DDTHH:MM."


class Parameters:
    """Raises `TypeError` or `NameError` for a signature whose types JSON can't carry."""

    def __init__(self, function: Callable[..., Any], descriptions: Mapping[str, str]) -> None:
        self._signature = typed_signature(function)
        self._named = self._signature.parameters
        fields = map(_field, self._named.values())
        self._type = msgspec.defstruct("Arguments", fields, kw_only=True, forbid_unknown_fields=True)
        shape = shapes.type_info(self._type)
        assert isinstance(shape, shapes.StructType)
        self._shape = shape
        self.schema = _schema(self._type)
        for field in shape.fields:
            notes = _notes(self._named[field.name].annotation)
            words = [descriptions.get(field.name), *notes, _is_moment(field.type) and _MOMENT]
            if text := " ".join(each for each in words if each and isinstance(each, str)):
                self.schema["properties"][field.name]["description"] = text

    def bind(self, arguments: dict[str, Any], zone: tzinfo) -> inspect.BoundArguments:
        try:
            checked = msgspec.convert(
                _localise(self._without_nulls(arguments), self._shape, zone),
                self._type,
                strict=False,  # Models often quote their numbers.
                dec_hook=_decode,
            )
        except (ValueError, OverflowError, msgspec.ValidationError) as error:
            expected = ", ".join(self._named) or "no arguments"
            raise ToolError(f"Invalid arguments: {error}. This tool takes {expected}.") from error
        bound = self._signature.bind_partial()
        given = msgspec.structs.asdict(checked).items()
        bound.arguments.update((name, value) for name, value in given if value is not UNSET)
        bound.apply_defaults()
        return bound

    def _without_nulls(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """Models send null for an optional argument that they mean to leave out."""
        optional = {
            field.name
            for field in self._shape.fields
            if not field.required and shapes.NoneType() not in _choices(field.type)
        }
        return {name: value for name, value in arguments.items() if value is not None or name not in optional}


def _field(parameter: inspect.Parameter) -> Any:
    field = parameter.name, parameter.annotation
    return field if parameter.default is parameter.empty else (*field, UNSET)


def _notes(annotation: Any) -> tuple[Any, ...]:
    while isinstance(annotation, TypeAliasType):
        annotation = annotation.__value__
    return getattr(annotation, "__metadata__", ())


def _schema(arguments: type) -> dict[str, Any]:
    borrowed: dict[str, Any] = {}

    def custom(kind: type) -> dict[str, Any]:
        if hasattr(kind, "model_json_schema"):
            schema = dict(kind.model_json_schema())
            borrowed.update(schema.pop("$defs", {}))
            return schema
        if issubclass(kind, PurePath):
            return {"type": "string"}
        raise TypeError(f"{kind.__name__} has no JSON form")

    (root,), definitions = msgspec.json.schema_components([arguments], schema_hook=custom)
    schema: dict[str, Any] = definitions.pop(root["$ref"].rpartition("/")[2])
    del schema["title"]
    return schema | {"$defs": definitions | borrowed} if definitions or borrowed else schema


def _decode(kind: type, value: Any) -> Any:
    return getattr(kind, "model_validate", kind)(value)


def _choices(shape: shapes.Type) -> tuple[shapes.Type, ...]:
    if isinstance(shape, shapes.Metadata):
        return _choices(shape.type)
    return shape.types if isinstance(shape, shapes.UnionType) else (shape,)


def _is_moment(shape: shapes.Type) -> bool:
    return any(isinstance(each, shapes.DateTimeType) for each in _choices(shape))


def _localise(value: Any, shape: shapes.Type, zone: tzinfo) -> Any:
    """Read every `datetime` in a value, at any depth, as a moment in the person's zone."""
    for choice in _choices(shape):
        match choice, value:
            case shapes.DateTimeType(), str():
                moment = datetime.fromisoformat(value)
                return moment.astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)
            case shapes.DateTimeType(), int() | float():
                raise ValueError(f"{value} is not a date and time")
            case shapes.CollectionType(item_type=item), list():
                return [_localise(each, item, zone) for each in value]
            case shapes.TupleType(item_types=items), list() if len(items) == len(value):
                return [_localise(each, item, zone) for each, item in zip(value, items, strict=True)]
            case shapes.DictType(value_type=item), dict():
                return {key: _localise(each, item, zone) for key, each in value.items()}
            case shapes.StructType() | shapes.DataclassType() | shapes.TypedDictType() as record, dict():
                known = (field for field in record.fields if field.encode_name in value)
                return value | {f.encode_name: _localise(value[f.encode_name], f.type, zone) for f in known}
    return value
