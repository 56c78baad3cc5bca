"""Thin skins over the use cases in `clinic`. Each module lists its own `COMMANDS`."""
