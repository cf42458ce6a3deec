"""The chat on a real terminal. Nothing here is imported when zadan is piped."""
