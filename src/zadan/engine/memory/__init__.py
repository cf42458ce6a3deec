"""What each character knows of the past: its window, its summary, and what it recalls."""
