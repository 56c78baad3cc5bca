"""The time and the day that go into records."""

from datetime import UTC, date, datetime


def now() -> str:
    """Return the time in UTC, for people to read. It never decides which change wins."""
    return datetime.now(UTC).isoformat(timespec="milliseconds")


def today() -> str:
    """Return the day on this device's own calendar, as an ISO date."""
    return date.today().isoformat()
