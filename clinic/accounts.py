"""Who is acting. Every use case that writes a record is given a clinician."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Clinician:
    id: str


# Nobody signs in, so records name the place where the work was done.
CONSOLE = Clinician("console")
BEDSIDE = Clinician("bedside")
