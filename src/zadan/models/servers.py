"""Where each provider is, and which key is its own."""

import os
from urllib.parse import urlsplit

from msgspec import Struct

from zadan.values.errors import InvalidInput, ModelError
from zadan.values.settings import Endpoint, Settings

APIS = ("chat", "responses", "anthropic", "completions")
LOCAL_DEFAULT = "local:default"


class Preset(Struct, frozen=True):
    url: str
    keys: tuple[str, ...]  # Environment variables, of which the first that is set counts.
    suggested: str | None = None
    addresses: tuple[str, ...] = ()  # Variables that replace `url`, besides NAME_BASE_URL.
    path: str = ""  # Added to such an address if it lacks it.


PRESETS = {
    "openai": Preset("https://api.openai.com/v1", ("OPENAI_API_KEY",), "gpt-6-luna"),
    "anthropic": Preset("https://api.anthropic.com", ("ANTHROPIC_API_KEY",), "claude-haiku-5-5", path="/v1"),
    "gemini": Preset(
        "https://generativelanguage.googleapis.com/v1beta/openai",
        ("GEMINI_API_KEY", "GOOGLE_API_KEY"),
        "gemini-flash-latest",
    ),
    "openrouter": Preset("https://openrouter.ai/api/v1", ("OPENROUTER_API_KEY",), "openai/gpt-6-luna"),
    "deepseek": Preset("https://api.deepseek.com", ("DEEPSEEK_API_KEY",), "deepseek-v4-flash"),
    "groq": Preset("https://api.groq.com/openai/v1", ("GROQ_API_KEY",), "openai/gpt-oss-120b"),
    "mistral": Preset("https://api.mistral.ai/v1", ("MISTRAL_API_KEY",), "mistral-small-latest"),
    "azure": Preset(
        "", ("AZURE_OPENAI_API_KEY",), None, ("AZURE_OPENAI_ENDPOINT", "AZURE_OPENAI_BASE_URL"), "/openai/v1"
    ),
    "ollama": Preset("http://localhost:11434", ("OLLAMA_API_KEY",), None, ("OLLAMA_HOST",), "/v1"),
    "lmstudio": Preset("http://localhost:1234", ("LM_API_TOKEN",), None, ("LM_STUDIO_BASE_URL",), "/v1"),
    "llamacpp": Preset("http://localhost:9931", ("LLAMA_API_KEY",), None, ("LLAMA_BASE_URL",), "/v1"),
    "vllm": Preset("http://localhost:8000", ("VLLM_API_KEY",), path="/v1"),
}


class Provider(Struct, frozen=True):
    """A row in a list of the places that models come from."""

    name: str
    key_variable: str | None
    key_set: bool
    needs_key: bool
    suggested: str | None  # A whole spec.
    address: str


class Server(Struct, frozen=True, kw_only=True):
    """It holds the name of its key's variable and never the key, so printing one is safe."""

    name: str
    base_url: str
    address_setting: str  # Where the user would change `base_url`.
    key_variable: str | None = None
    needs_key: bool = False
    api: str = "chat"
    window: int | None = None

    @property
    def key(self) -> str:
        return os.environ.get(self.key_variable, "").strip() if self.key_variable else ""

    @property
    def address(self) -> str:
        """The base URL without any password or query in it."""
        scheme, separator, rest = self.base_url.partition("?")[0].partition("://")
        host, slash, path = rest.partition("/")
        return scheme + separator + host.rpartition("@")[2] + slash + path

    @property
    def is_openai(self) -> bool:
        return self.address.startswith("https://api.openai.com/")

    @property
    def is_ollama(self) -> bool:
        return self.name == "ollama" or ":11434/" in self.address + "/"

    def url(self, path: str, *, beside: str = "") -> str:
        """Join `path` to the base URL, in place of its ending `beside`."""
        base, mark, query = self.base_url.partition("?")
        return base.removesuffix(beside) + path + mark + query

    def check(self) -> None:
        """Raise if no request could be made."""
        if not _is_web_address(self.base_url):
            raise ModelError(
                f"{self.name} has no usable address. Set {self.address_setting} to one that starts with "
                "http:// or https://."
            )
        if self.needs_key and not self.key:
            raise ModelError(
                f"{self.name} needs a key. Set {self.key_variable} in the environment, "
                f"or chat without one with --model {LOCAL_DEFAULT}."
            )
        if not (self.key.isascii() and self.key.isprintable()):
            raise ModelError(f"{self.key_variable} holds characters that no key has. Copy the key again.")

    def headers(self) -> dict[str, str]:
        key = self.key
        if self.api == "anthropic":
            return {"anthropic-version": "2023-06-01"} | ({"x-api-key": key} if key else {})
        return {"Authorization": f"Bearer {key}"} if key else {}


def _is_web_address(text: str) -> bool:
    try:
        url = urlsplit(text)
        return url.scheme in ("http", "https") and bool(url.hostname) and url.port != 0
    except ValueError:
        return False


def split_spec(spec: str, settings: Settings) -> tuple[str, str]:
    """Give the provider and the model. A spec never holds an address, as it may come from a stranger."""
    typed, colon, name = (part.strip() for part in spec.partition(":"))
    folded = "".join(filter(str.isalnum, typed.lower()))
    provider = typed if typed in settings.endpoints else folded
    known = ["local", *PRESETS, *settings.endpoints]
    if provider in ("http", "https"):
        raise InvalidInput(
            "A model is provider:name, not an address. Set OPENAI_BASE_URL to the address and use "
            "openai:NAME, or declare the server under [endpoints] in your settings."
        )
    if provider not in known:
        cause = f"There is no provider called {typed!r}" if colon else f"{spec!r} names no provider"
        raise InvalidInput(
            f"{cause}. Write provider:name, such as openai:gpt-6-luna. Providers: {', '.join(known)}."
        )
    if not name and provider != "local":
        raise InvalidInput(f"{spec!r} names no model. Write {provider}:NAME; `zadan models` lists them.")
    return provider, name or "default"


def find_server(provider: str, settings: Settings) -> Server:
    if provider in settings.endpoints:
        return _declared(provider, settings.endpoints[provider])
    preset = PRESETS[provider]
    variables = (f"{provider.upper()}_BASE_URL", *preset.addresses)
    variable = _first_set(variables)
    url = (os.environ.get(variable, "").strip() or preset.url).rstrip("/")
    if variable == "OLLAMA_HOST" and "://" not in url:  # Where Ollama listens: a host, and perhaps a port.
        url = "http://" + url.replace("0.0.0.0", "localhost") + ("" if ":" in url else ":11434")
    if url and "?" not in url and not url.endswith("/v1"):
        url += preset.path
    # At any other address, it is for the server to say whether it wants a key.
    at_home = preset.url.startswith("https:") and url.startswith(preset.url)
    return Server(
        name=provider,
        base_url=url,
        address_setting=variable,
        key_variable=_first_set(preset.keys),
        needs_key=at_home or provider == "azure",
        api="anthropic" if provider == "anthropic" else "chat",
    )


def _declared(name: str, endpoint: Endpoint) -> Server:
    if endpoint.api not in APIS:
        raise InvalidInput(f"The endpoint {name!r} has api = {endpoint.api!r}. Use one of {', '.join(APIS)}.")
    url = endpoint.base_url.strip().rstrip("/")
    return Server(
        name=name,
        base_url=url.removesuffix("/v1") + "/v1" if endpoint.api == "anthropic" else url,
        address_setting=f"base_url under [endpoints.{name}] in your settings",
        key_variable=endpoint.key_variable,
        needs_key=bool(endpoint.key_variable),
        api=endpoint.api,
        window=endpoint.window,
    )


def _first_set(variables: tuple[str, ...]) -> str:
    return next((name for name in variables if os.environ.get(name, "").strip()), variables[0])


def providers(settings: Settings) -> list[Provider]:
    rows = [Provider("local", None, False, False, LOCAL_DEFAULT, "")]
    for name in PRESETS | settings.endpoints:
        server = find_server(name, settings)
        model = None if name in settings.endpoints else PRESETS[name].suggested
        suggested = model and f"{name}:{model}"
        rows.append(
            Provider(name, server.key_variable, bool(server.key), server.needs_key, suggested, server.address)
        )
    return rows


def default_model() -> str:
    """Choose for a new room: the first provider whose key is in the environment, or the embedded model."""
    # GOOGLE_API_KEY serves Maps and much else, so by itself it is no sign that Gemini is wanted.
    keyed = (row for row in providers(Settings()) if row.key_set and row.key_variable != "GOOGLE_API_KEY")
    return next((row.suggested for row in keyed if row.suggested), LOCAL_DEFAULT)
