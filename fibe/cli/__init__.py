"""The `fibe` command. Its work is imported only once it starts, so that help is instant."""

from fibe.cli.commands import main

__all__ = ["main"]
