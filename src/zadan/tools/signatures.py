"""A function's signature, with real types where the annotations name imports that never ran."""

import ast
import inspect
import sys
from annotationlib import Format
from collections.abc import Callable
from functools import partial
from types import SimpleNamespace
from typing import Any, get_type_hints


def typed_signature(function: Callable[..., Any]) -> inspect.Signature:
    """Only the parameters' types are needed, so the return type may name anything."""
    signature = inspect.signature(function, annotation_format=Format.FORWARDREF)
    named = [
        each
        for each in signature.parameters.values()
        if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
    ]
    written = {each.name: each.annotation for each in named if each.annotation is not each.empty}
    hints = get_type_hints(SimpleNamespace(__annotations__=written), _globals(function), include_extras=True)
    return inspect.Signature([each.replace(annotation=hints.get(each.name, Any)) for each in named])


def with_type_imports[T](function: Callable[..., Any], work: Callable[[], T]) -> T:
    """Do `work`, running each import under the file's `if TYPE_CHECKING:` that it turns out to need."""
    names = _globals(function)
    while True:
        try:
            return work()
        except NameError as error:
            if error.name in names or not (statement := _import_of(error.name, names)):
                raise
            exec(statement, names)


def _import_of(name: str | None, names: dict[str, Any]) -> str | None:
    try:
        source = inspect.getsource(sys.modules[names["__name__"]])
    except KeyError, OSError, TypeError:  # A notebook has no file.
        return None
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            node.names = [each for each in node.names if (each.asname or each.name.split(".")[0]) == name]
            if node.names:
                return ast.unparse(node)
    return None


def _globals(function: Callable[..., Any]) -> dict[str, Any]:
    original = inspect.unwrap(function.func if isinstance(function, partial) else function)
    return getattr(original, "__globals__", None) or vars(inspect.getmodule(original) or SimpleNamespace())
