"""One skill, read from a folder or a YAML file in either of Semantic Kernel's schemas."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict

from zadan.decisions.templates.grammar import Part, parse, variables
from zadan.formats.document import plain_key
from zadan.formats.json_text import json_document
from zadan.values.errors import InvalidInput
from zadan.values.model import Sampling
from zadan.values.template import Template, TemplateFormat


class Input(Struct, frozen=True):
    name: str
    description: str = ""
    default: str = ""
    required: bool = False


class Skill(Struct, frozen=True, kw_only=True):
    name: str
    path: Path
    description: str
    template: Template
    declared: dict[str, Input]  # By name in lower case.

    @property
    def full_name(self) -> str:
        return f"{self.path.parent.name}.{self.name}"

    def parts(self) -> tuple[Part, ...]:
        with self.blamed():
            return parse(self.template)

    def inputs(self) -> dict[str, Input]:
        """List its variables, declared or not, by name in lower case."""
        used = {key: Input(name) for key, name in variables(self.parts()).items() if key not in self.declared}
        return self.declared | used

    @contextmanager
    def blamed(self) -> Iterator[None]:
        try:
            yield
        except InvalidInput as error:
            raise InvalidInput(f"{self.path}: {error}") from None


class _Settings(Struct):
    max_tokens: int | None = None
    temperature: float | None = None
    top_p: float | None = None
    presence_penalty: float | None = None
    frequency_penalty: float | None = None
    stop_sequences: tuple[str, ...] = ()
    stop: tuple[str, ...] = ()

    def sampling(self) -> Sampling:
        given = asdict(self)
        stop = tuple(filter(None, given.pop("stop_sequences") + given.pop("stop")))
        # Skills write zero for a setting that they leave alone, but a temperature of zero is meant.
        chosen = {name: value for name, value in given.items() if value or name == "temperature"}
        return Sampling(**chosen, stop=stop or None)


class _Variable(Struct):
    name: str
    description: str = ""
    default: str = ""
    default_value: str = ""
    is_required: bool | None = None


class _OldInput(Struct):
    parameters: tuple[_Variable, ...] = ()


class _Config(Struct):
    name: str = ""
    description: str = ""
    template: str = ""
    template_format: TemplateFormat = "semantic-kernel"
    execution_settings: dict[str, _Settings] = {}
    input_variables: tuple[_Variable, ...] = ()
    completion: _Settings | None = None  # These two are the schema of 2023.
    input: _OldInput | None = None


def read_skill(path: Path, data: Any, config_file: Path, source: str | None = None) -> Skill:
    """Make a skill of a folder's configuration and `source`, or of a YAML file, which holds both."""
    document = json_document(data, config_file)
    config = document.read(_Config)
    services = config.execution_settings
    settings = services.get("default") or next(iter(services.values()), config.completion or _Settings())
    with document.at():
        sampling = settings.sampling()
    listed = [*(config.input.parameters if config.input else ()), *config.input_variables]
    declared = {each.name.lower(): each for each in listed}
    defaults = {key: text for key, each in declared.items() if (text := each.default or each.default_value)}
    required = _required(config, data) - defaults.keys()
    return Skill(
        name=(config.name or path.name.partition(".")[0]) if source is None else path.name,
        path=path,
        description=" ".join(config.description.split()),
        template=Template(source or config.template, config.template_format, defaults, sampling),
        declared={
            key: Input(each.name, each.description, defaults.get(key, ""), key in required)
            for key, each in declared.items()
        },
    )


def _required(config: _Config, data: dict[str, Any]) -> set[str]:
    """A variable is required unless it says otherwise, which `"default": ""` does as well."""
    entries = _get(data, "input_variables")
    with_default = {
        str(_get(entry, "name"))
        for entry in (entries if isinstance(entries, list) else [entries])
        if _get(entry, "default") is not None
    }
    return {
        each.name.lower()
        for each in config.input_variables
        if each.is_required or (each.is_required is None and each.name not in with_default)
    }


def _get(table: dict[str, Any] | None, key: str) -> Any:
    return next((value for name, value in (table or {}).items() if plain_key(name) == plain_key(key)), None)
