"""A prompt that somebody else wrote, with gaps to fill."""

from typing import Literal

from msgspec import Struct

from zadan.values.model import Sampling

TemplateFormat = Literal["semantic-kernel", "handlebars", "jinja2", "liquid"]


class Template(Struct, frozen=True, omit_defaults=True):
    source: str
    format: TemplateFormat = "semantic-kernel"
    defaults: dict[str, str] = {}  # By the variable's name in lower case.
    sampling: Sampling = Sampling()
