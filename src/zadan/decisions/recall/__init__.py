"""Deciding when a line calls for old messages, and which ones answer it."""

from zadan.decisions.recall.gate import calls_for_recall, recall_budget

__all__ = ["calls_for_recall", "recall_budget"]
