"""The clinic's own figures, and the device's audit of itself."""
