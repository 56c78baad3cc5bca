"""Larger networks, too slow for the bedside, and how the pattern network learns from them."""
