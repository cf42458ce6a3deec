"""The one rule for who may know what. History, summaries, recall, notes and speaker choice all use it."""

from zadan.values.cast import GUEST
from zadan.values.messages import Audience


def witnessed(who: str, audience: Audience) -> bool:
    """Tell whether the participant with the id `who` was there to hear something."""
    return not who.startswith(GUEST) if audience is None else who in audience
