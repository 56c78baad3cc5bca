"""A clinician corrects a capture's border. It is then a record, and is never recomputed."""

from collections.abc import Sequence

from clinic import captures
from clinic.audit import Action, Clinician, commit
from pipeline.correction import Place, corrected_border
from store.database import Store
from store.records import Border, Capture


def correct_border(store: Store, capture: str, places: Sequence[Place], by: Clinician) -> None:
    """Save the border from a tap or an outline."""
    border = corrected_border(store.image(captures.filed(store, capture).capture.image), places)
    with store.transaction():
        store.need(Capture, capture)
        commit(store, by, Action.BORDER, capture, Border(capture, store.add_image(border)))
