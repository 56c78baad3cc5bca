"""Keeping the atlas's signatures and weights up to date, browsing it, and analysing a capture."""
