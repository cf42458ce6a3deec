"""Language models, opened by name: `provider:model`."""

from zadan.models.servers import Provider, default_model, find_server, providers, split_spec
from zadan.models.tracing import Debug, Traced
from zadan.values.model import Model
from zadan.values.settings import Settings

__all__ = ["Provider", "default_model", "list_models", "open_model", "providers"]


def open_model(spec: str, settings: Settings, debug: Debug | None = None) -> Model:
    """Name a model without reaching it. `debug` is given each request and response, less any key."""
    provider, name = split_spec(spec, settings)
    if provider == "local":
        from zadan.models.local import open_local

        local: Model = open_local(name, threads=settings.threads)
        return Traced(local, debug, requests=True) if debug else local

    from zadan.models.remote import RemoteModel

    remote = RemoteModel(find_server(provider, settings), name, debug)
    return Traced(remote, debug, requests=False) if debug else remote


async def list_models(provider: str, settings: Settings) -> list[str]:
    """Ask a provider for the names of its chat models. Each makes a spec when put after `provider:`."""
    provider, default = split_spec(f"{provider}:default", settings)
    if provider == "local":
        return [default]

    from zadan.models.catalogue import model_names

    return await model_names(find_server(provider, settings))
