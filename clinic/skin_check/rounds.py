"""A round: going through a patient's lesions, and knowing which are left today.

It is worked out from the records each time, so it survives a lock, a restart and a change of room.
"""

from dataclasses import dataclass

from clinic.records import lesions
from store.clock import today
from store.db.database import Store
from store.db.queries import rounds as queries
from store.db.queries.photographs import Grade
from store.db.queries.rounds import Facts
from store.sites import NOT_COVERED


@dataclass(frozen=True)
class Round:
    """A patient's lesions today."""

    labels: dict[str, str]  # of every lesion, in order
    done: set[str]  # photographed today, well enough
    excised: set[str]
    left: list[str]  # the rest; a scar is among them only while it has an open follow-up
    found_today: set[str]
    last_known: str | None  # the lesion that was photographed last, of those not found today

    def next_left(self, current: str | None) -> str | None:
        """Return the lesion to photograph after this one, or None if no other is left.

        A lesion that is found in mid-round gets the highest number, but the round goes on from
        where it was. Those that were skipped come last.
        """
        is_detour = current not in self.labels or current in self.found_today
        following = self._after(self.last_known if is_detour else current)
        return next((each for each in following if each in self.left and each != current), None)

    def neighbours(self, current: str | None) -> tuple[str | None, str | None]:
        """Return the lesions that the arrows lead to, whether or not they are done."""
        others = [each for each in self._after(current) if each != current]
        if not others:
            return None, None
        is_detour = current not in self.labels or current in self.found_today
        resumed = self.next_left(current) if is_detour else None
        return others[-1], resumed or others[0]

    def _after(self, lesion: str | None) -> list[str]:
        """Return every lesion in order, starting after this one and going round."""
        order = list(self.labels)
        start = order.index(lesion) + 1 if lesion in self.labels and lesion else 0
        return order[start:] + order[:start]


def of_patient(store: Store, patient: str) -> Round:
    """Return today's round of a patient's root."""
    with store.snapshot():
        labels, every = lesions.in_round(store, patient), queries.facts(store, patient, today())
    facts = {lesion: every[lesion] for lesion in labels}
    done = {lesion for lesion, own in facts.items() if _is_done(own)}
    wanted = (lesion for lesion, own in facts.items() if own.is_followed or not own.is_excised)
    times = {own.last_taken: lesion for lesion, own in facts.items() if own.is_known}
    latest = max(filter(None, times), default=None)
    return Round(
        labels,
        done,
        excised={lesion for lesion, own in facts.items() if own.is_excised},
        left=[lesion for lesion in wanted if lesion not in done],
        found_today={lesion for lesion, own in facts.items() if not own.is_known},
        last_known=times[latest] if latest else None,
    )


def _is_done(facts: Facts) -> bool:
    """Tell whether one of today's photographs will do. A scar or a nail need show no lesion."""
    shows_none = facts.is_excised or facts.site in NOT_COVERED
    least = Grade.NO_LESION if shows_none else Grade.UNLIKE
    return facts.grade is not None and facts.grade >= least
