"""The JSON of OpenAI's API, as far as zadan reads and writes it. Fields that aren't named are ignored."""

from typing import Annotated, Any, Literal, Self

from msgspec import Meta, Struct

from zadan.values.errors import InvalidInput
from zadan.values.messages import Usage
from zadan.values.model import Sampling

MAX_MESSAGES = 20_000

FinishReason = Literal["stop", "length"]
_Penalty = Annotated[float, Meta(ge=-2, le=2)]


class ImageUrl(Struct):
    url: str


class Part(Struct):
    type: str
    text: str = ""
    image_url: ImageUrl | str = ""


class ChatMessage(Struct):
    role: Literal["system", "developer", "user", "assistant", "tool", "function"]
    content: str | list[Part] | None = None
    name: str | None = None

    @property
    def parts(self) -> list[Part]:
        return self.content if isinstance(self.content, list) else [Part("text", self.content or "")]

    @property
    def text(self) -> str:
        return "\n".join(part.text for part in self.parts if part.text)

    @property
    def picture_urls(self) -> list[str]:
        found = (part.image_url for part in self.parts if part.type == "image_url")
        return [each if isinstance(each, str) else each.url for each in found]


class StreamOptions(Struct):
    include_usage: bool | None = None


class ResponseFormat(Struct):
    type: str


class ChatRequest(Struct):
    model: str
    messages: Annotated[list[ChatMessage], Meta(min_length=1, max_length=MAX_MESSAGES)]
    stream: bool | None = None
    stream_options: StreamOptions | None = None
    temperature: float | None = None
    top_p: float | None = None
    max_tokens: int | None = None
    max_completion_tokens: int | None = None
    presence_penalty: _Penalty | None = None
    frequency_penalty: _Penalty | None = None
    stop: str | tuple[str, ...] | None = None
    n: int | None = None
    tool_choice: Any = None
    function_call: Any = None
    response_format: ResponseFormat | None = None

    @property
    def sampling(self) -> Sampling:
        stops = (self.stop,) if isinstance(self.stop, str) else self.stop or ()
        return Sampling(
            temperature=self.temperature,
            top_p=self.top_p,
            max_tokens=self.max_tokens if self.max_completion_tokens is None else self.max_completion_tokens,
            # Clients send zeros unasked, and some models refuse any penalty.
            presence_penalty=self.presence_penalty or None,
            frequency_penalty=self.frequency_penalty or None,
            stop=tuple(filter(None, stops)) or None,
        )

    def refuse_unsupported(self) -> None:
        """Refuse what a client would be misled by if it were ignored."""
        if self.n not in (None, 1):
            raise InvalidInput(f"n is {self.n}, but a request plays one round. Leave n out.")
        if any(choice not in (None, "none", "auto") for choice in (self.tool_choice, self.function_call)):
            raise InvalidInput(
                "Characters can't call a client's tools. Leave tool_choice out, and give theirs with --tool."
            )
        if self.response_format and self.response_format.type != "text":
            raise InvalidInput("Characters answer in labelled text, not JSON. Leave response_format out.")
        for part in (part for message in self.messages for part in message.parts):
            if part.type not in ("text", "image_url", "refusal"):
                raise InvalidInput(
                    f"Content of type {part.type[:40]!r} can't be read. Send text or image_url."
                )


class Model(Struct, tag_field="object", tag="model"):
    id: str
    created: int
    owned_by: str = "zadan"


class ModelList(Struct, tag_field="object", tag="list"):
    data: list[Model]


class TokenUsage(Struct):
    prompt_tokens: int
    completion_tokens: int
    total_tokens: int
    prompt_tokens_details: dict[str, int]

    @classmethod
    def of(cls, usage: Usage) -> Self:
        return cls(usage.input, usage.output, usage.input + usage.output, {"cached_tokens": usage.cached})
