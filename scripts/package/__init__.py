"""Build the Debian packages."""
