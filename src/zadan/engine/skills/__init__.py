"""Running prompt skills, by themselves or as a character's tools."""
