"""Telling which program wrote a file."""

import itertools
from collections.abc import Iterator
from datetime import tzinfo
from pathlib import PurePath

from zadan.formats.transcripts import chatgpt, own, sillytavern
from zadan.formats.transcripts.source import MAX_SKIPPED, Source
from zadan.values.transcript import Transcript


def read_transcripts(source: Source, zone: tzinfo) -> Iterator[Transcript]:
    """Read the chats in a file, going by the first record that shows its kind."""
    records, name = source.records(), PurePath(source.name).stem
    for line, first in itertools.islice(records, MAX_SKIPPED):
        again = itertools.chain([(line, first)], records)
        if "zadan" in first:
            return iter([own.read_room(first, records, source, zone)])
        if "mes" in first or sillytavern.is_header(first):
            return iter([Transcript(name, sillytavern.Log(source, zone).entries(again))])
        if chatgpt.is_export(first):
            return chatgpt.read_conversations(again, source)
        if own.is_line(first):
            return iter([Transcript(name, own.read_lines(again, source, zone))])
        if "first_mes" in first or str(first.get("spec")).startswith("chara_card"):
            raise source.not_a_chat()
        source.skip(line, "it has no author, or no text")
    raise source.unreadable("holds no chat")
