"""Laying out what a character is sent, so that each prompt starts with the one before."""
