"""The skills at a path that the user gave. Outside it, only a called skill of the same plugin is read."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from zadan.files import MEGABYTE, read_text
from zadan.formats.json_text import parse_json
from zadan.formats.skills.skill import Skill, read_skill
from zadan.values.errors import InvalidInput

PROMPT, CONFIG, YAML = "skprompt.txt", "config.json", (".yaml", ".yml")
MAX_FILE_SIZE = MEGABYTE
MAX_TOTAL_SIZE = 32 * MEGABYTE
MAX_ENTRIES = 20_000
MAX_FOLDER_DEPTH = 4


class Shelf:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        given = Path(os.path.realpath(os.path.expanduser(path)))  # noqa: PTH111 (this never raises)
        if not os.path.exists(given):  # noqa: PTH110 (nor does this)
            raise InvalidInput(f"There is no skill at {os.fspath(path)}. Check the path.")
        self.root = given.parent if given.name.lower() in (PROMPT, CONFIG) else given
        self.skills: list[Skill] = []
        self.broken: dict[Path, InvalidInput] = {}  # One bad skill does not stop its neighbours.
        self._by_name: dict[str, list[Skill]] = {}
        self._entries = self._size = 0
        for place, files in list(self._places(self.root, 0)):
            self._add(place, files)
        if not self.skills:
            raise next(iter(self.broken.values()), None) or InvalidInput(
                f"{self.root} holds no skill. Give a folder with {PROMPT}, or a YAML file with a template."
            )

    @property
    def is_directory(self) -> bool:
        return self.skills[0].path != self.root

    def choose(self, name: str | None = None) -> Skill:
        """Give the skill of that name, or else the only one."""
        if skill := self.find(name) if name else self._only():
            return skill
        if name:
            self.raise_if_broken(name)
        names = ", ".join(skill.full_name for skill in self.skills[:30])
        problem = f"has no skill called {name!r}" if name else "holds several skills"
        raise InvalidInput(f"{self.root} {problem}. Choose one of {names}.")

    def find(self, name: str, caller: Skill | None = None) -> Skill | None:
        """Look up `function` or `plugin.function` in any letter case, preferring the caller's neighbours."""
        wanted = name.lower().replace("/", ".")
        namesakes = self._by_name.get(wanted.rpartition(".")[2], [])
        found = [skill for skill in namesakes if _answers_to(skill.path, skill.name, wanted)]
        near = [skill for skill in found if caller and skill.path.parent == caller.path.parent]
        if len(found := near or found) > 1:
            places = " or ".join(str(skill.path.relative_to(self.root)) for skill in found[:5])
            raise InvalidInput(f"{name} could be {places}. Put its plugin's name first: Plugin.Function.")
        if not found and caller and not self.is_directory:
            return self._neighbour(wanted)
        return found[0] if found else None

    def _neighbour(self, wanted: str) -> Skill | None:
        for place in self._listing(self.root.parent).values():
            if not _answers_to(place, place.name.partition(".")[0], wanted) or place.is_symlink():
                continue
            if place.suffix.lower() in YAML or (place / PROMPT).is_file():
                skill = Shelf(place).choose()
                self._by_name.setdefault(wanted.rpartition(".")[2], []).append(skill)
                return skill
        return None

    def raise_if_broken(self, name: str) -> None:
        """Give the real reason why `find` had no such skill, if it is there and could not be read."""
        for path, error in self.broken.items():
            if _answers_to(path, path.name.partition(".")[0], name.lower().replace("/", ".")):
                raise error

    def _only(self) -> Skill | None:
        if self.root in self.broken or (self.broken and len(self.skills) == 1 and self.is_directory):
            raise next(iter(self.broken.values()))
        return self.skills[0] if len(self.skills) == 1 or not self.is_directory else None

    def _places(self, path: Path, depth: int) -> Iterator[tuple[Path, dict[str, Path]]]:
        """List each skill's folder with its files, and each YAML file."""
        if not path.is_dir():
            if path.suffix.lower() in YAML:
                yield path, {}
            return
        files = self._listing(path)
        if PROMPT in files:
            yield path, files
        for name, child in files.items() if depth < MAX_FOLDER_DEPTH else ():
            if not name.startswith(".") and self._is_inside(child):
                yield from self._places(child, depth + 1)

    def _listing(self, folder: Path) -> dict[str, Path]:
        try:
            files = {child.name.lower(): child for child in sorted(folder.iterdir())}
        except OSError as error:
            raise InvalidInput(f"Can't read {folder}: {error.strerror}. Check the path.") from error
        self._entries += len(files)
        if self._entries > MAX_ENTRIES:
            raise InvalidInput(f"{self.root} has over {MAX_ENTRIES:,} files. Give the skills' own folder.")
        return files

    def _add(self, place: Path, files: dict[str, Path]) -> None:
        try:
            if skill := self._from_folder(place, files) if files else self._from_yaml(place):
                self.skills.append(skill)
                self._by_name.setdefault(skill.name.lower().rpartition(".")[2], []).append(skill)
        except InvalidInput as error:
            self.broken[place] = error
        if self._size > MAX_TOTAL_SIZE:
            limit = MAX_TOTAL_SIZE // MEGABYTE
            raise InvalidInput(f"{self.root} has over {limit} MB of skills. Give a smaller folder.")

    def _from_folder(self, folder: Path, files: dict[str, Path]) -> Skill:
        config = self._text(files[CONFIG]).strip() if CONFIG in files else ""
        where = files.get(CONFIG, folder)
        return read_skill(folder, parse_json(config or "{}", where), where, self._text(files[PROMPT]))

    def _from_yaml(self, file: Path) -> Skill | None:
        text = self._text(file)
        if file != self.root and not re.search(r"(?im)^[\"']?template[\"']? *:", text):
            return None  # Plugins keep other YAML beside their prompts.
        from zadan.formats.skills.yaml_text import parse_yaml

        skill = read_skill(file, parse_yaml(text, file) or {}, file)
        if not skill.template.source:
            raise InvalidInput(f"{file} has no template. Add the prompt under `template:`.")
        return skill

    def _text(self, file: Path) -> str:
        if not (self._is_inside(file) and file.is_file()):
            raise InvalidInput(f"{file} is not a plain file inside {self.root}. Put a copy in its place.")
        self._size += min(file.stat().st_size, MAX_FILE_SIZE)
        return read_text(file, MAX_FILE_SIZE)

    def _is_inside(self, path: Path) -> bool:
        return Path(os.path.realpath(path)).is_relative_to(self.root)


def _answers_to(path: Path, name: str, wanted: str) -> bool:
    return ".".join([*path.parent.parts, name]).lower().endswith(f".{wanted}")
