"""The pictures that training shows: a lesion again, through another camera and clutter."""
