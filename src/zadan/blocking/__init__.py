"""The face for Python code that is not async."""
