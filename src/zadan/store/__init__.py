"""Rooms on disk.

Each module is a set of plain functions that take a `Sql` connection. A `Database` runs one of them
in a transaction, on a thread of its own.
"""
