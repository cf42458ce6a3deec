"""The conversations in ChatGPT's data export."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import Any

from zadan.formats.transcripts import fields
from zadan.formats.transcripts.source import Record, Source
from zadan.formats.transcripts.times import read_time
from zadan.values.cast import OWNER
from zadan.values.errors import InvalidInput
from zadan.values.messages import Message
from zadan.values.transcript import UNDATED, Entry, Transcript

_AUTHORS = {"user": (OWNER, "User"), "assistant": ("ChatGPT", "ChatGPT")}
# 【】 alone is ordinary Japanese punctuation. A citation also has a dagger.
_CITATION = re.compile(" ?【[^【】†]{0,40}†[^【】]{0,200}】| ?\ue200[^\ue200\ue201]*\ue201|[\ue200-\ue206]")
_ENTITY = re.compile('\ue200entity\ue202\\["[^"\ue200]*", ?"([^"\ue200]*)"[^\ue200\ue201]*\ue201')
_Nodes = dict[str, dict[str, Any]]


def is_export(record: dict[str, Any]) -> bool:
    return "mapping" in record or "conversations" in record


def read_conversations(records: Iterable[Record], source: Source) -> Iterator[Transcript]:
    for line, record in records:
        for conversation in map(fields.table, fields.items(record.get("conversations", [record]))):
            title = conversation.get("title")
            title = title if isinstance(title, str) and title.strip() else "ChatGPT"
            try:
                entries = list(_entries(conversation))
            except InvalidInput as error:
                source.skip(line, f"the conversation {title[:60]!r} can't be read: {error}")
            else:
                yield Transcript(title, entries)


def _entries(conversation: dict[str, Any]) -> Iterator[Entry]:
    """Walk the tree from its roots. The replies to a node that is not talk pass to its parent."""
    nodes = {key: fields.table(node) for key, node in fields.table(conversation.get("mapping")).items()}
    if not nodes:
        raise InvalidInput("it has no mapping")
    children: dict[str | None, list[str]] = defaultdict(list)
    for key in sorted(nodes, key=lambda key: _time(nodes[key].get("message"))):
        children[_parent(nodes, key)].append(key)
    current = _current_branch(nodes, children, conversation.get("current_node"))
    count = 0
    waiting: list[tuple[str, int | None, datetime]]
    waiting = [(key, None, _time(conversation)) for key in reversed(children[None])]
    while waiting:
        key, parent, at = waiting.pop()
        message = fields.table(nodes[key].get("message"))
        if text := _said(message):
            count, at = count + 1, _time(message) if message.get("create_time") else at
            author_id, author = _AUTHORS[message["author"]["role"]]
            said = Message(
                id=count, parent=parent, author=author, author_id=author_id, text=text, at=at, backlog=True
            )
            yield Entry(said, key in current)
            parent = count
        waiting.extend((child, parent, at) for child in reversed(children[key]))


def _current_branch(nodes: _Nodes, children: dict[str | None, list[str]], named: object) -> set[str]:
    key = named if isinstance(named, str) and named in nodes else None
    if key is None:
        leaves = [each for each in reversed(nodes) if each not in children]
        key = max(leaves, key=lambda leaf: _time(nodes[leaf].get("message")), default=None)
    branch = set()
    while key is not None and key not in branch:
        branch.add(key)
        key = _parent(nodes, key)
    if key is not None or not branch:
        raise InvalidInput("its messages answer each other in a circle")
    return branch


def _parent(nodes: _Nodes, key: str) -> str | None:
    parent = nodes[key].get("parent")
    return parent if isinstance(parent, str) and parent in nodes else None


def _said(message: dict[str, Any]) -> str:
    """Give the words that the person saw as part of the talk, if there are any."""
    role, content = fields.table(message.get("author")).get("role"), fields.table(message.get("content"))
    is_talk = (
        role in tuple(_AUTHORS)
        and content.get("content_type") in ("text", "multimodal_text")
        and message.get("recipient") in ("all", None)
        and not fields.table(message.get("metadata")).get("is_visually_hidden_from_conversation")
    )
    text = "\n".join(filter(None, map(_part, fields.items(content.get("parts"))))) if is_talk else ""
    if role == "assistant":
        text = _CITATION.sub("", _ENTITY.sub(r"\1", text))
    return fields.text(text).strip()


def _part(part: object) -> str:
    if isinstance(part, str):
        return part
    kind, spoken = fields.table(part).get("content_type"), fields.table(part).get("text")
    if kind == "audio_transcription" and isinstance(spoken, str):
        return spoken
    return "[picture]" if kind == "image_asset_pointer" else ""


def _time(holder: object) -> datetime:
    try:
        return read_time(fields.table(holder).get("create_time"), UTC)
    except InvalidInput:
        return UNDATED
