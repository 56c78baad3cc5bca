"""Arrays in, arrays out: clean, segment, describe, compare and rank."""
