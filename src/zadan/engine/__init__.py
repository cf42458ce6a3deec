"""The one async engine: a room, its rounds and its memory."""
