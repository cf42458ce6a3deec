"""A chat template as one character uses it: all filled in but for the history, the line and the clock."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from msgspec.structs import replace

from zadan.decisions.prompting.labels import Label, answering_label, lone_label
from zadan.decisions.prompting.quoting import defuse
from zadan.decisions.templates.filled import check_length
from zadan.decisions.templates.functions import is_built_in
from zadan.decisions.templates.grammar import Call, Part, Quoted, Role, Variable, parse
from zadan.values.errors import InvalidInput
from zadan.values.model import Sampling
from zadan.values.template import Template

# The gaps that are left. No template can spell these names.
HISTORY = Variable("(history)")
LINE = Variable("(line)")
EXCERPT = Variable("(the line, where the template repeats it)")
LATER = Variable("(what has been said since the line)")

_HISTORY_NAMES = ("history", "chat_history", "chathistory")
_LINE_NAMES = ("human_input", "input", "user_input", "userinput", "user_message", "request")
_PERSON_NAMES = ("user", "username", "user_name", "firstname")
_BOT_NAMES = ("bot", "botname", "bot_name")
FILLED_BY_THE_ROOM = (*_HISTORY_NAMES, *_LINE_NAMES, *_PERSON_NAMES, *_BOT_NAMES)


class Form:
    def __init__(self, template: Template, person: str, bot: str) -> None:
        self._template = template
        self._names = dict.fromkeys(_PERSON_NAMES, person) | dict.fromkeys(_BOT_NAMES, bot)
        self.parts = _with_one_of_each_gap(_merged(self._settled(parse(template))))
        self.has_roles = any(isinstance(part, Role) for part in self.parts)
        before, line, after = "".join(map(_outline, self.parts)).rpartition("\0")
        self.person = (lone_label(before.rpartition("\n")[2]) if line else None) or Label(person)
        self.cue = self._take_cue()  # How the template's last line calls for the reply, if it does.
        self.bot = lone_label(self.cue) or answering_label(before + after, self.person) or Label(bot)

    @property
    def sampling(self) -> Sampling:
        """The template's settings, with a stop at the person's label."""
        own = self._template.sampling
        # A chat model may open with the character's own label, and a stop there would leave nothing.
        stops = [stop for stop in own.stop or () if lone_label(stop) != self.bot]
        if HISTORY in self.parts and not self.has_roles:
            stops += [self.bot.closer, f"\n{self.person.opener.rstrip()}"]
        return replace(own, stop=tuple(dict.fromkeys(filter(None, stops))) or None)

    def _settled(self, parts: tuple[Part, ...]) -> Iterator[Part]:
        for before, part, after in zip(("\n", *parts), parts, (*parts[1:], ""), strict=False):
            match part:
                case Variable(key=key) if key in (*_HISTORY_NAMES, *_LINE_NAMES):
                    yield HISTORY if key in _HISTORY_NAMES else LINE
                case Variable(key=key):
                    is_label = _outline(before).endswith("\n") and not _outline(after).startswith((":", " "))
                    yield self._template.defaults.get(key) or self._name(key, is_label)
                case Call(name=name) if not is_built_in(part):
                    raise InvalidInput(
                        f"The template calls {name}, but a character's template can call only time "
                        "functions. Remove the call, and give the character that skill with --tool."
                    )
                case _:
                    yield part.text if isinstance(part, Quoted) else part

    def _name(self, key: str, is_label: bool) -> str:
        """Fill a name. In `{{$user}}{{$input}}` it is a whole label, which the stop sequences may give."""
        if not (is_label and key in ("user", "bot")):
            return self._names.get(key, "")
        stops = [label for stop in self._template.sampling.stop or () if (label := lone_label(stop))]
        return (stops[key == "bot"] if len(stops) == 2 else Label(self._names[key])).opener

    def _take_cue(self) -> str:
        if isinstance(last := self.parts[-1], str):
            rest, newline, cue = last.rstrip().rpartition("\n")
            if newline and lone_label(cue) not in (None, self.person):
                self.parts[-1] = rest + newline
                return cue
        return ""


def _merged(parts: Iterable[Part]) -> list[Part]:
    check_length(parts := list(parts))
    merged: list[Part] = []
    for is_text, group in groupby(parts, lambda part: isinstance(part, str)):
        run = list(group)
        merged += [defuse("".join(map(str, run)))] if is_text else run
    return merged


def _with_one_of_each_gap(parts: list[Part]) -> list[Part]:
    """Keep the first history and the last line whole, since the window is sized for one of each."""
    if HISTORY not in parts and LINE not in parts:
        raise InvalidInput(
            "The template has no {{$history}}, {{$input}} or {{$human_input}}, so it can't chat. "
            "Add one, or run it with zadan skill."
        )
    if HISTORY in parts:
        at = parts.index(HISTORY) + 1
        rest = [part for part in parts[at:] if part != HISTORY]
        ends_line = not rest or _outline(rest[0]).startswith("\n")
        parts = [*parts[:at], *([] if ends_line else ["\n"]), *rest]
    if LINE not in parts:
        return parts
    at = len(parts) - parts[::-1].index(LINE)
    rest = parts[at:]
    text = str(rest.pop(0)) if rest and isinstance(rest[0], str) else ""
    closer, newline, text = text.partition("\n")
    earlier = [EXCERPT if part == LINE else part for part in parts[: at - 1]]
    return [*earlier, LINE, closer, LATER, newline + text, *rest]


def _outline(part: Part) -> str:
    if isinstance(part, str):
        return part.replace("\0", "")
    return "\0" if part == LINE else "\n" if isinstance(part, Role) or part == HISTORY else ""
