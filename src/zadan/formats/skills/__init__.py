"""Semantic Kernel's prompt skills: a folder, a YAML file, or a directory of them."""

from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from zadan.decisions.prompting.form import FILLED_BY_THE_ROOM, HISTORY, Form
from zadan.formats.skills.shelf import Shelf
from zadan.formats.skills.skill import Skill
from zadan.values.cast import Character

__all__ = ["Shelf", "Skill", "skill_character"]

# A template with no history shows one line, so nothing older is worth summarising or recalling.
_NO_HISTORY = "window:20"


def skill_character(path: Path, report: Callable[[str], None] = lambda note: None) -> Character:
    """Make a character whose prompt is the skill's template."""
    skill = Shelf(path).choose()
    known = (*FILLED_BY_THE_ROOM, *skill.template.defaults)
    if empty := [each.name for key, each in skill.inputs().items() if key not in known]:
        report(f"{skill.name} has no value for {', '.join(empty[:20])}. Give each a default in the skill.")
    # Spaces that an editor left after the last label would hide that it is one.
    template = replace(skill.template, source=skill.template.source.rstrip())
    with skill.blamed():
        has_history = HISTORY in Form(template, "User", skill.name).parts
        memory = None if has_history else _NO_HISTORY
        return Character(skill.name, skill.description, template=template, memory=memory)
