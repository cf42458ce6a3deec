"""`python -m zadan` is the `zadan` command."""

from zadan.cli import main

main()
