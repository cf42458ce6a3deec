"""Practising a language. Each function takes a room or a database, and returns values."""

from zadan.features.practice.cards import cards, due_cards, export_cards, grade, remove_card, save_word
from zadan.features.practice.help import explain, hints, how_to_say, reading_of, translate
from zadan.features.practice.records import corrections, progress, review
from zadan.features.practice.starting import open_talk, practice_of, practise, scenes, start_scene

__all__ = [
    "cards",
    "corrections",
    "due_cards",
    "explain",
    "export_cards",
    "grade",
    "hints",
    "how_to_say",
    "open_talk",
    "practice_of",
    "practise",
    "progress",
    "reading_of",
    "remove_card",
    "review",
    "save_word",
    "scenes",
    "start_scene",
    "translate",
]
