"""A clinician corrects a capture's border. It is then a record, and is never recomputed."""

from collections.abc import Sequence

from clinic.accounts import Clinician
from pipeline.analysis import Analysis, analyse
from pipeline.correction import Place, corrected_border
from pipeline.errors import CorrectionError
from pipeline.model import Model
from store import changes
from store.database import Store
from store.records import Border, Capture


def correct_border(
    store: Store, model: Model | None, capture: str, places: Sequence[Place], clinician: Clinician
) -> Analysis:
    """Save the border from a tap or an outline, and return the analysis to search with again."""
    record = store.get(Capture, capture)
    if record is None:
        raise CorrectionError("there is no such capture")
    file = store.image(record.image)
    border = corrected_border(file, places)
    analysis = analyse(file, model, border=border)
    with store.transaction():
        changes.write(store, Border(capture, store.add_image(border)), clinician.id)
    return analysis
