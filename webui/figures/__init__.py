"""Pages for the clinic's own figures."""
