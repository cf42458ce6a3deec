"""`zadan models`: where models come from."""

import click

from zadan.cli import completion
from zadan.cli.common import asynchronous, err, out, table
from zadan.models import Provider, default_model, list_models, providers
from zadan.models.local import installed
from zadan.settings import load_settings


@click.command()
@click.argument("provider", required=False, shell_complete=completion.providers)
@asynchronous
async def models(provider: str | None) -> None:
    """List the places that models come from, or ask PROVIDER for its chat models. Use one with --model."""
    settings = load_settings()
    if provider is None:
        out(
            table(
                [(row.name, row.suggested or f"{row.name}:MODEL", _state(row)) for row in providers(settings)]
            )
        )
        if ready := installed():
            out("\nOn this computer:\n" + "\n".join(ready))
        return out(
            f"\nNew rooms use {settings.model or default_model()}. `zadan models PROVIDER` lists more."
        )
    provider = provider.removesuffix(":")
    specs = [f"{provider}:{name}" for name in await list_models(provider, settings)]
    if provider.lower() == "local":
        specs = list(dict.fromkeys([*specs, *installed()]))
    return out("\n".join(specs)) if specs else err(f"{provider} has no chat model. Add one there first.")


def _state(provider: Provider) -> str:
    if provider.key_set:
        return f"{provider.key_variable} is set"
    return f"needs {provider.key_variable}" if provider.needs_key else provider.address or "needs no key"
