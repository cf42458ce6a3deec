"""Pure functions: who speaks, who heard what, and how a prompt is laid out."""
