"""Chats as files: zadan's own, and those of other programs."""
