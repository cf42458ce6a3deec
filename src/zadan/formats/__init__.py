"""Files that people write, or bring from other programs."""
