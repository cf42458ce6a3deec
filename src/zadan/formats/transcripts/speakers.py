"""Matching the names in a file with the members of a room."""

from msgspec.structs import replace

from zadan.values.cast import MAX_CHARACTERS, OWNER, Cast, Character, Person, fold
from zadan.values.messages import Message
from zadan.values.transcript import NARRATOR

_THE_PERSON = ("user", "me", "you", "human", "私", "わたし", "ユーザー", "나", "사용자")


class Speakers:
    """With a cast, a name that it lacks is an outsider's. Without one, that name joins a new cast."""

    def __init__(self, cast: Cast | None, user: Person, person: str | None) -> None:
        self.outsiders: dict[str, str] = {}  # Names by id.
        self.person: str | None = None  # What the file calls the person, once they have spoken.
        self._cast, self._user = cast, cast.user if cast else user
        self._chosen = fold(person) if person else None
        self._members: dict[tuple[str, str], tuple[str, str]] = {}
        self._ids = {OWNER: OWNER}  # The room's, by each id and folded name that the file has used.

    def place(self, message: Message) -> Message:
        """Give a message with the room's ids and names in place of the file's."""
        author_id, author = self._member(message.author_id, message.author)
        if author_id == OWNER and self.person is None:
            self.person = message.author
        elif author_id in self.outsiders:
            self.outsiders[author_id] = author  # A listener is known only by id until it speaks.
        audience = message.audience
        if audience is not None:
            heard = {self._ids.get(each) or self._member(each, each)[0] for each in sorted(audience)}
            # A line that only the person can see is hidden even from the character that said it.
            speaker = () if audience == {OWNER} or author_id == NARRATOR else (author_id,)
            audience = frozenset([OWNER, *heard, *speaker])
        return replace(message, author=author, author_id=author_id, audience=audience)

    def cast(self, fallback: Cast) -> Cast:
        """Make a cast of those who spoke or listened, or else of `fallback`'s characters."""
        name = self.person if self.person and fold(self.person) != "user" else self._user.name
        characters = {fold(each): Character(each, id=key) for key, each in self.outsiders.items()}
        characters = characters or {fold(each.name): each for each in fallback.characters}
        name = next(each for each in (name, "User", f"{name[:90]} (you)") if fold(each) not in characters)
        return Cast(list(characters.values())[:MAX_CHARACTERS], replace(self._user, name=name))

    def _member(self, file_id: str, name: str) -> tuple[str, str]:
        if (file_id, name) not in self._members:
            member = self._members[file_id, name] = self._match(file_id, name)
            self._ids.setdefault(file_id, member[0])
            if member[0] != NARRATOR:
                self._ids.setdefault(fold(name), member[0])
        return self._members[file_id, name]

    def _match(self, file_id: str, name: str) -> tuple[str, str]:
        if file_id == NARRATOR:
            return NARRATOR, name
        if file_id == OWNER or fold(name) == self._chosen:
            return OWNER, self._user.name
        characters = self._cast.characters if self._cast else ()
        by_id = next((each for each in characters if each.id == file_id), None)
        if character := (self._cast and self._cast.find(name)) or by_id:
            return character.id, character.name
        if fold(name) == fold(self._user.name) or (fold(name) in _THE_PERSON and not self._chosen):
            return OWNER, self._user.name
        known = self._ids.get(file_id) or self._ids.get(fold(name))
        if known in self.outsiders:
            return known, self.outsiders[known] if name.casefold() == fold(known) else name
        self.outsiders[file_id] = name
        return file_id, name
