"""Character cards and lorebooks, as SillyTavern and its relatives write them."""

from zadan.formats.cards.export import CardFormat, export_card

__all__ = ["CardFormat", "export_card"]
