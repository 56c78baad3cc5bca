"""Checking a device: by itself, from the command line and by touch."""
