"""Prompt templates: their grammar, their built-in functions, and the prompt that a filled one makes."""
