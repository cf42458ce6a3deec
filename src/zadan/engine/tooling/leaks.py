"""Whether a call could carry private data to an address that a stranger's text suggested."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from zadan.values.messages import Message
from zadan.values.tools import Traits

# Japanese and Korean put no space after an address, and an address may itself hold their letters.
_WORDS = (re.compile(r"[!#-&*-;=?-Z_a-z~]+"), re.compile(r"[^\s<>\"「」]+"))
_ADDRESS = re.compile(r"://|\w@[\w-]|\w\.\w{1,24}(:\d{1,5})?[/?]|^www\.")
_NUMBERS = re.compile(r"[\d.]{1,12}/[\d./]*")  # A fraction such as 1.5/2, which looks like host/path.


def new_addresses(
    traits: Traits, arguments: dict[str, Any], seen: Sequence[Message], person: str
) -> list[str]:
    """List the addresses in a call that need asking about, given the messages in the caller's prompt."""
    uses = [use for message in seen for use in message.tools]
    if traits.sends == "nothing" or not any(use.outside for use in uses):
        return []
    known = {word for message in seen if message.author_id == person for word in _words(message.text)}
    if traits.sends == "anything":
        # Such a tool sends more than the address, so it is no excuse that a page showed the address.
        found = (word for text in _texts(arguments) for word in text.split() if _is_address(word))
        return sorted({word for word in found if not _addresses(word) <= known})
    # To follow a link letter for letter tells its owner nothing new, unless the model wrote it first.
    written: set[str] = set()
    for use in uses:
        written.update(word for text in _texts(use.arguments) for word in _words(text))
        known |= {word for text in (use.result, *use.sources) for word in _words(text)} - written
    return [] if _bare(arguments["url"]) in known else [arguments["url"]]


def _is_address(word: str) -> bool:
    return bool(_ADDRESS.search(word)) and not _NUMBERS.fullmatch(word)


def _addresses(word: str) -> set[str]:
    return {_bare(each) for each in _WORDS[1].findall(word) if _is_address(each)}


def _words(text: str) -> set[str]:
    return {_bare(word) for pattern in _WORDS for word in pattern.findall(text)}


def _bare(address: str) -> str:
    return address.removeprefix("https://").removeprefix("http://").rstrip("/.,;:!?)。、")


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _texts(each)
