"""Arranging lines as turns: each character's line is an assistant turn, after a user turn that cues it."""

from collections.abc import Sequence

from zadan.decisions.prompting.script import Line
from zadan.values.messages import Picture
from zadan.values.prompt import Turn


def turns(summary: str, lines: Sequence[Line]) -> tuple[Turn, ...]:
    """Lay out `lines`, of which the last is the one to be written, so only its cue is sent."""
    laid_out: list[Turn] = []
    opening = summary
    said: list[str] = []
    pictures: tuple[Picture, ...] = ()
    for line in lines:
        said.append(line.heading)
        if line.cue is None:
            said.append(line.text)
            pictures += line.pictures
            continue
        # Recalled lines come first, so that the question stays next to the cue.
        asked = "\n".join(filter(None, (opening, line.recalled.text, *said, line.cue)))
        laid_out += Turn("user", asked, pictures), Turn("assistant", line.text)
        opening, said, pictures = "", [], ()
    return tuple(laid_out[:-1])
