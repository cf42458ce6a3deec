"""The one rule for who may know what. History, summaries, recall, notes and speaker choice all use it."""

from zadan.values.messages import Audience


def witnessed(who: str, audience: Audience) -> bool:
    """Tell whether the participant with the id `who` was there to hear something."""
    return audience is None or who in audience
