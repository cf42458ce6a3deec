"""Semantic Kernel's template language, and the plain variables of the other languages that it allows."""

import html
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from msgspec import Struct

from zadan.values.errors import InvalidInput
from zadan.values.template import Template


class Variable(Struct, frozen=True):
    name: str

    @property
    def key(self) -> str:
        return self.name.lower()


class Quoted(Struct, frozen=True):
    text: str


class Call(Struct, frozen=True):
    name: str
    arguments: tuple[tuple[str, Variable | Quoted], ...] = ()  # The positional one has the name "".


class Role(Struct, frozen=True):
    """Where a `<message>` element opens or, with no name, closes."""

    name: str = ""


Part = str | Variable | Quoted | Call | Role

_NAME = r"[0-9A-Za-z_]++"
_QUOTED = r""""(?:\\.|[^"\\])*+"|'(?:\\.|[^'\\])*+'"""
_VALUE = rf"\${_NAME}|{_QUOTED}"
_IN_BLOCK = re.compile(rf"\{{(?=\{{)|\}}\}}|{_QUOTED}|[\"'].*", re.DOTALL)
_CALL = re.compile(
    rf"({_NAME}(?:\.{_NAME})?)((?:\s++(?:{_VALUE}))?(?:\s++{_NAME}=(?:{_VALUE}))*+)", re.DOTALL
)
_ARGUMENT = re.compile(rf"(?:({_NAME})=)?({_VALUE})", re.DOTALL)
_ELEMENT = re.compile(r"""<message\s++role\s*+=\s*+["']?(\w*+)["']?([^<>]*+>)?|</message\s*+>""", re.I)
_ROLES = {"system": "system", "developer": "system", "user": "user", "assistant": "assistant"}


def parse(template: Template) -> tuple[Part, ...]:
    """Read a template. Roles are found here, before any value goes in, so no value can make one."""
    return _parse(template.source, template.format)


@lru_cache(maxsize=16)
def _parse(source: str, format: str) -> tuple[Part, ...]:
    parts = list(_with_roles(_native(source) if format == "semantic-kernel" else _foreign(source, format)))
    if any(isinstance(part, Role) for part in parts):  # Then the template is XML.
        parts = [_unescaped(part) if isinstance(part, str) else part for part in parts]
    return tuple(part for part in parts if part != "")


def variables(parts: Iterable[Part]) -> dict[str, str]:
    """Map the key of each variable in use to its first spelling."""
    found: dict[str, str] = {}
    for part in parts:
        for each in [value for _, value in part.arguments] if isinstance(part, Call) else [part]:
            if isinstance(each, Variable):
                found.setdefault(each.key, each.name)
    return found


def _native(source: str) -> Iterator[Part]:
    done = at = 0
    while block := _next_block(source, at):
        start, at = block
        if code := source[start + 2 : at - 2].strip():
            yield source[done:start]
            yield _block(code, source, start)
            done = at
    yield source[done:]


def _next_block(source: str, at: int) -> tuple[int, int] | None:
    if (start := source.find("{{", at)) >= 0:
        for token in _IN_BLOCK.finditer(source, start):
            if token[0] == "{":
                start = token.start()  # The last opener counts.
            elif token[0] == "}}":
                return start, token.end()
    return None


def _block(code: str, source: str, start: int) -> Part:
    if re.fullmatch(_VALUE, code, re.DOTALL):
        return _value(code)
    if call := _CALL.fullmatch(code):
        arguments = ((name.lower(), _value(value)) for name, value in _ARGUMENT.findall(call[2]))
        return Call(call[1], tuple(arguments))
    raise InvalidInput(
        f"Line {_line(source, start)} of the template has {code[:60]!r} in double braces, which is not "
        'a $variable, a "text" or a call. To write the braces themselves, use {{ "{{" }}.'
    )


def _value(code: str) -> Variable | Quoted:
    return Variable(code[1:]) if code[0] == "$" else Quoted(re.sub(r"""\\(["'\\])""", r"\1", code[1:-1]))


def _foreign(source: str, format: str) -> Iterator[Part]:
    done = 0
    other = r"\{\{" if format == "handlebars" else r"\{[{%#]"
    for found in re.finditer(rf"\{{\{{(\{{)?\s*+({_NAME})\s*+(?(1)\}})\}}\}}|{other}[^}}\n]*+\}}*+", source):
        if not found[2]:
            raise InvalidInput(
                f"Line {_line(source, found.start())} of the template has {found[0][:60]!r}, but zadan fills "
                f"only plain variables in {format} templates. Put a variable or text in its place."
            )
        yield source[done : found.start()]
        yield Variable(found[2])
        done = found.end()
    yield source[done:]


def _with_roles(parts: Iterable[Part]) -> Iterator[Part]:
    is_open = False
    for part in parts:
        if not isinstance(part, str):
            yield part
            continue
        done = 0
        for tag in _ELEMENT.finditer(part):
            opens = tag[1] is not None
            if opens or is_open:
                yield part[done : tag.start()]
                yield _role(tag) if opens else Role()
                is_open, done = opens and not tag[0].endswith("/>"), tag.end()
        yield part[done:]


def _role(tag: re.Match[str]) -> Role:
    if not tag[2] or tag[1].lower() not in _ROLES:
        raise InvalidInput(
            f"The template has {tag[0][:60]!r}. Write the role out as system, user or assistant."
        )
    return Role(_ROLES[tag[1].lower()])


def _unescaped(text: str) -> str:
    # Only with its semicolon, or the "&copy" of an address would turn into a sign.
    return re.sub(r"&#?\w{1,10};|<!\[CDATA\[|\]\]>", lambda found: _entity(found[0]), text)


def _entity(text: str) -> str:
    return html.unescape(text) if text[0] == "&" else ""


def _line(source: str, at: int) -> int:
    return source.count("\n", 0, at) + 1
