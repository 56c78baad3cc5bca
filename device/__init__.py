"""The hardware, each part behind a small interface and with a simulator."""
