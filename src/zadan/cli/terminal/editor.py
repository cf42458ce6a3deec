"""The line that the person is typing: editing, history and completion."""

import re
from collections.abc import Callable, Iterable, Iterator

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.filters import Condition, has_selection
from prompt_toolkit.history import InMemoryHistory
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent

from zadan.cli.common import printable
from zadan.cli.session import OWN_COMMANDS
from zadan.commands import COMMANDS, is_command
from zadan.values.cast import Cast, fold
from zadan.values.messages import Message

_HELP = {command.name: command.help for command in COMMANDS} | {name: text for name, _, text in OWN_COMMANDS}


class Completions(Completer):
    def __init__(self, cast: Callable[[], Cast]) -> None:
        self._cast = cast

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
        typed = document.text_before_cursor
        names = {name: "" for character in self._cast().characters for name in character.names}
        word, space, argument = re.sub("\u3000", " ", typed).partition(" ")
        if is_command(typed) and not space:
            yield from _matching(word, {f"/{name}": text for name, text in _HELP.items()})
        elif is_command(typed):
            command = next((each for each in COMMANDS if each.name == fold(word[1:])), None)
            if command:
                kinds = {"nothing": {}, "character": names, "command": _HELP}
                yield from _matching(argument, dict.fromkeys(command.words, "") | kinds[command.completes])
        elif complete_event.completion_requested:
            yield from _matching(re.split(r"[^\w]", typed[-100:])[-1], names)


def _matching(typed: str, choices: dict[str, str]) -> Iterator[Completion]:
    for choice, remark in choices.items():
        if fold(choice).startswith(fold(typed)) and (not typed.endswith(" ") or fold(choice) != fold(typed)):
            yield Completion(printable(choice), -len(typed), display_meta=remark)


def new_editor(cast: Callable[[], Cast], past: Iterable[Message]) -> PromptSession[str]:
    """History comes from the room, and is kept nowhere else, so what is forgotten leaves no copy."""
    lines = [_as_typed(message, cast()) for message in past if message.author_id == cast().user.id]
    editor = PromptSession[str](
        history=InMemoryHistory([printable(line) for line in lines if line]),
        completer=Completions(cast),
        complete_while_typing=Condition(lambda: editor.default_buffer.text.startswith(("/", "／"))),
        key_bindings=_keys(),
        reserve_space_for_menu=6,
    )
    return editor


def _as_typed(message: Message, cast: Cast) -> str:
    """Give the line that would say it again: to the same ears, and not as a command."""
    if message.whisper:
        hearers = [each.name for each in cast.characters if each.id in (message.audience or ())]
        return f"/whisper {hearers[0]}: {message.text}" if hearers else ""
    return f"/{message.text.lstrip()}" if is_command(message.text) else message.text


def _keys() -> KeyBindings:
    keys = KeyBindings()

    @keys.add("escape", "enter")
    def new_line(event: KeyPressEvent) -> None:
        event.current_buffer.insert_text("\n")

    @keys.add("backspace", filter=~has_selection)
    def erase_whole_character(event: KeyPressEvent) -> None:
        import regex

        if characters := regex.findall(r"\X", event.current_buffer.document.text_before_cursor[-64:]):
            event.current_buffer.delete_before_cursor(len(characters[-1]))

    return keys
