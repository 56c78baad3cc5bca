"""What the bedside shows around its screen, gathered by one call."""

from dataclasses import dataclass

from clinic.bedside import impressions
from clinic.bedside.answering import similar_ages
from clinic.bedside.impressions import Impressions
from clinic.bedside.screen import Screen, Stage
from clinic.bedside.station import Station
from clinic.records import captures, lesions, optics, patients
from clinic.records.alerts import Alerts, alerts
from clinic.records.captures import Filed, Target
from clinic.records.optics import Optics
from pipeline.errors import NotFoundError
from store.db.database import Store
from store.db.records import Patient


@dataclass(frozen=True)
class BedsideView:
    """The screen, with the records that are printed around it."""

    screen: Screen
    patient: Patient | None  # the open one
    filed: Filed | None  # the capture on the screen
    similar_ages: tuple[int, int] | None  # what that filter would keep to
    impressions: Impressions | None  # only for a clinician who gives theirs first
    optics: Optics
    has_network: bool
    alerts: Alerts | None  # only on the home screen


def open_patient(store: Store, target: Target) -> tuple[Patient | None, str | None]:
    """Return the open patient and the label of the current lesion. Either may be None."""
    try:
        patient = patients.root(store, target.patient)
    except NotFoundError:
        return None, None
    return patient, lesions.numbered(store, patient.id).get(target.lesion or "")


def bedside_view(station: Station, screen: Screen) -> BedsideView:
    store, is_live = station.store, screen.stage == Stage.READY
    filed = captures.filed(store, screen.capture) if screen.capture else None
    return BedsideView(
        screen=screen,
        patient=open_patient(store, screen.target)[0],
        filed=filed,
        similar_ages=similar_ages(filed) if filed else None,
        impressions=impressions.on_screen(store, screen),
        optics=optics.in_use(store, station.live.camera or ""),
        has_network=store.model is not None,
        alerts=alerts(store) if is_live and not screen.target.patient else None,
    )
