"""`zadan doctor`."""

import click

from zadan.cli.common import asynchronous, out
from zadan.cli.options import db_option, model_option
from zadan.features.doctor import examine


@click.command()
@model_option("Check this model too.")
@db_option
@asynchronous
async def doctor(model: str | None, db: str | None) -> int:
    """Check the settings, keys, models and database, and say how to fix what is wrong.

    It asks each provider in use for its list of models, which costs nothing.
    """
    findings = await examine(db, model)
    for finding in findings:
        out(f"{finding.verdict:<8}{finding.subject}: {finding.text}")
    return int(any(finding.verdict == "problem" for finding in findings))
