"""The shared records. Each is one row of the table that it names, with the same fields."""

from dataclasses import dataclass, fields
from datetime import datetime
from functools import cache
from typing import ClassVar

from store.ids import comparable_code
from store.sites import read_site

STABLE_DAYS = 365  # between two photographs, for follow-up to confirm a lesion
EARLY_DAYS = 30  # a photograph at most so long before a follow-up is due can fulfil it
NO_ACTION, FOLLOW_UP, EXCISE = ACTIONS = ("none", "follow up", "excise")
BIOPSY, EXCISION, RE_EXCISION = PROCEDURES = ("biopsy", "excision", "re-excision")
IN_SITU, INVASIVE = INVASIONS = ("in situ", "invasive")
CLEAR, INVOLVED = MARGINS = ("clear", "involved")
SEXES = ("female", "male", "other")
# Those of the 7-point checklist (Argenziano et al. 1998).
CRITERIA = ("network", "veil", "vessels", "streaks", "blotches", "dots", "regression")
HISTOPATHOLOGY, MELANOMA = "histopathology", "melanoma"
_RISING_GRAVITY = ("benign", "uncertain", "malignant")


def gravity(diagnosis: str, malignancy: str) -> tuple[bool, int, bool]:
    """Return a key that sorts diagnoses by gravity. Among equals, "other" says the least."""
    return diagnosis == MELANOMA, _RISING_GRAVITY.index(malignancy), diagnosis != "other"


@dataclass(frozen=True)
class Record:
    """Anything that devices share. The class variables say how its changes are combined."""

    table: ClassVar[str]
    # Clinical work is erased only if the eraser had seen it. Otherwise it waits for a decision.
    clinical: ClassVar[bool] = False
    # With a tuple, amendments made in two rooms are combined field by field, and the fields in
    # the tuple change together. With None, the amendment of the highest `precedence` wins whole.
    together: ClassVar[tuple[str, ...] | None] = None
    # A field that means something only beside the value that another had when it was set.
    depends: ClassVar[dict[str, str]] = {}
    id: str

    @classmethod
    @cache
    def columns(cls) -> tuple[str, ...]:
        return tuple(field.name for field in fields(cls))

    @property
    def precedence(self) -> tuple[float, ...]:
        """Of two amendments that were made in different rooms, the higher one wins."""
        return ()

    @property
    def verdict(self) -> tuple[str, str] | None:
        """Two amendments that were made in different rooms conflict if their verdicts differ."""
        return None

    @property
    def owner(self) -> str | None:
        """The id of the record that this one belongs to, and is erased with."""
        return None

    @property
    def file(self) -> str | None:
        """The SHA-256 of the image that must travel with it."""
        return None

    @property
    def is_void(self) -> bool:
        """Whether this version takes the record back, so that it has no row."""
        return False


@dataclass(frozen=True)
class Patient(Record):
    """A person, known by the clinic's code. `alias_of` is the record that it was merged into."""

    table = "patients"
    together = ("birth_year", "birth_date")
    code: str
    initials: str | None = None
    birth_year: int | None = None
    alias_of: str | None = None
    sex: str | None = None  # one of SEXES
    phototype: int | None = None  # Fitzpatrick's, from 1 to 6
    own_history: bool | None = None  # of melanoma, as is the next; None if nobody has asked
    family_history: bool | None = None
    note: str | None = None
    family_name: str | None = None  # this and the next two go only into reports and DICOM files
    given_name: str | None = None
    birth_date: str | None = None  # an ISO date in `birth_year`


@dataclass(frozen=True)
class Accession(Record):
    """The number under which a hospital has booked a patient's visit. With none, it is removed."""

    table = "accessions"
    patient: str
    day: str  # an ISO date
    number: str | None

    @property
    def owner(self) -> str:
        return self.patient

    @property
    def is_void(self) -> bool:
        return self.number is None


@dataclass(frozen=True)
class Consent(Record):
    """Whether a patient's images may go to other clinics; `id` is the patient's."""

    table = "consents"
    given: bool

    @property
    def precedence(self) -> tuple[float, ...]:
        return (not self.given,)


@dataclass(frozen=True)
class Lesion(Record):
    """A patient's lesion, or an imported one. `alias_of` is the lesion that it was merged into."""

    table = "lesions"
    together = ("site", "map_x", "map_y")
    patient: str | None = None
    site: str | None = None
    alias_of: str | None = None
    source_id: str | None = None  # this and the next two are a collection's own
    source_patient: str | None = None
    fold: int | None = None
    number: int | None = None  # among its patient's lesions
    map_x: float | None = None  # on the body map: see `clinic.common.body_map`
    map_y: float | None = None

    def __post_init__(self) -> None:
        """Put the site into our words where possible, as version 0.3.0 kept a table's own."""
        if self.site:
            object.__setattr__(self, "site", read_site(self.site) or self.site)

    @property
    def source_code(self) -> str | None:
        """The patient's code in an imported table, without the collection's name."""
        return self.source_patient and comparable_code(self.source_patient.split("/", 1)[-1])


@dataclass(frozen=True)
class Pin(Record):
    """Where a lesion is on an overview photograph. With no `x` and `y`, the pin is taken out."""

    table = "pins"
    lesion: str
    overview: str  # a capture
    x: float | None  # shares of the photograph's width and height
    y: float | None

    @property
    def owner(self) -> str:
        return self.lesion

    @property
    def is_void(self) -> bool:
        return self.x is None


@dataclass(frozen=True)
class LesionRecord(Record):
    """Clinical work on one lesion. It stays with that lesion through merges and partings."""

    clinical = True
    lesion: str

    @property
    def owner(self) -> str:
        return self.lesion


@dataclass(frozen=True)
class Note(LesionRecord):
    """Free text about a lesion. `clinician` and `time` are those of its first version."""

    table = "notes"
    text: str
    clinician: str
    time: str
    withdrawn: bool = False

    @property
    def precedence(self) -> tuple[float, ...]:
        return (not self.withdrawn,)


@dataclass(frozen=True)
class Checklist(LesionRecord):
    """The dermoscopic criteria that a clinician saw in a lesion on one day."""

    table = "checklists"
    day: str  # an ISO date
    ticked: str  # some of CRITERIA, parted by spaces; empty if none was seen
    withdrawn: bool = False

    @property
    def precedence(self) -> tuple[float, ...]:
        return not self.withdrawn, len(self.ticked.split())


@dataclass(frozen=True)
class Specimen(LesionRecord):
    """Tissue that goes to the pathologist. It is awaited until it is reported or cancelled."""

    table = "specimens"
    procedure: str | None  # one of PROCEDURES; None if only its report was ever recorded
    day: str  # an ISO date, which may be still to come
    number: str | None = None
    cancelled: bool = False

    @property
    def precedence(self) -> tuple[float, ...]:
        return not self.cancelled, self.number is not None


@dataclass(frozen=True)
class Report(LesionRecord):
    """What the pathologist found in a specimen; `id` is the specimen's."""

    table = "reports"
    confirmed_by: ClassVar[str] = HISTOPATHOLOGY
    diagnosis: str
    malignancy: str
    source_words: str | None = None
    subtype: str | None = None
    invasion: str | None = None  # one of INVASIONS
    breslow_mm: float | None = None
    ulcerated: bool | None = None
    margins: str | None = None  # one of MARGINS
    text: str | None = None
    covers: str = ""  # the ids of the captures that show what was removed, parted by spaces
    withdrawn: bool = False

    @property
    def precedence(self) -> tuple[float, ...]:
        """The gravest report that stands is the highest."""
        return (
            not self.withdrawn,
            *gravity(self.diagnosis, self.malignancy),
            self.invasion == INVASIVE,
            self.breslow_mm or 0,
            self.margins == INVOLVED,
            bool(self.ulcerated),
        )

    @property
    def verdict(self) -> tuple[str, str] | None:
        return None if self.withdrawn else (self.diagnosis, self.malignancy)


@dataclass(frozen=True)
class Closure(LesionRecord):
    """A person's word that a finding needs no more treatment here.

    `id` is that of the report or diagnosis, and `finding` the change to it that the person saw.
    So a later correction opens the question again. With no `finding`, the closure is undone.
    """

    table = "closures"
    finding: str | None
    reason: str | None = None

    @property
    def precedence(self) -> tuple[float, ...]:
        return (self.finding is None,)


@dataclass(frozen=True)
class FollowUp(LesionRecord):
    """A booking to photograph a lesion again. Its days never change: it is booked anew."""

    table = "follow_ups"
    booked: str  # an ISO date, as is the next
    due: str
    cancelled: bool = False
    carried: bool = False  # version 0.3.0 booked it, so that version's photographs can fulfil it

    @property
    def precedence(self) -> tuple[float, ...]:
        return (not self.cancelled,)


@dataclass(frozen=True)
class Fulfilment(LesionRecord):
    """A photograph that fulfils a follow-up, for as long as it is filed under that lesion."""

    table = "fulfilments"
    follow_up: str
    capture: str


@dataclass(frozen=True)
class Impression(Record):
    """One clinician's opinion, which confirms nothing; `id` is the lesion's."""

    table = "impressions"
    clinical = True
    confirmed_by: ClassVar[None] = None
    diagnosis: str
    malignancy: str
    subtype: str | None = None
    withdrawn: bool = False

    @property
    def precedence(self) -> tuple[float, ...]:
        return not self.withdrawn, *gravity(self.diagnosis, self.malignancy)


@dataclass(frozen=True)
class Decision(Record):
    """A decision to take no action; `id` is the lesion's.

    Version 0.3.0 also wrote its excisions and follow-ups so, and `carrying` translates those.
    """

    table = "decisions"
    clinical = True
    action: str  # one of ACTIONS
    decided: str  # an ISO date, as is the next
    day: str | None = None  # of the excision, or on which the follow-up is due
    specimen: str | None = None
    after: str | None = None  # the change to the diagnosis that stood when it was decided

    @property
    def precedence(self) -> tuple[float, ...]:
        return (ACTIONS.index(self.action),)


@dataclass(frozen=True)
class Capture(Record):
    """A stored photograph: of a lesion, an overview of a patient, or unassigned."""

    table = "captures"
    together = ("lesion", "overview_of")
    depends: ClassVar = {"covered": "lesion", "change_confirmed": "lesion"}
    image: str  # SHA-256 of the file
    lesion: str | None = None  # None while it waits, unassigned
    covered: bool = False  # by its lesion's `Diagnosis`; a `Report` has a list of its own
    taken_at: str | None = None
    clinician: str | None = None
    device: str | None = None
    light_mode: str | None = None
    magnification: float | None = None
    mm_per_pixel: float | None = None
    collection: str | None = None  # this and the next five are for imported images
    name: str | None = None
    credit: str | None = None
    licence: str | None = None
    age: str | None = None
    sex: str | None = None
    overview_of: str | None = None  # a patient; an overview has no lesion, and is never searched
    discarded: bool = False
    white: str | None = None  # JSON: the calibrated gains of red, green and blue
    skin_tone: str | None = None  # as an imported table gives it
    day: str | None = None  # the clinic's own date when it was taken; 0.3.0 did not record it
    change_confirmed: bool = False  # a person says that it is this lesion, however unlike before

    @property
    def file(self) -> str:
        return self.image

    @property
    def local_day(self) -> str:
        """The date on which the clinic took it, by this device's time zone if none was recorded."""
        return (
            self.day or datetime.fromisoformat(self.taken_at or "").astimezone().date().isoformat()
        )


@dataclass(frozen=True)
class Diagnosis(Record):
    """A diagnosis that is imported, or confirmed with no specimen; `id` is the lesion's.

    Version 0.3.0 also wrote its reports and impressions so, and `carrying` translates those.
    """

    table = "diagnoses"
    clinical = True
    diagnosis: str
    malignancy: str
    confirmed_by: str | None  # None once the confirmation is withdrawn
    source_words: str | None = None
    subtype: str | None = None

    @property
    def precedence(self) -> tuple[float, ...]:
        return (
            self.confirmed_by is not None,
            self.confirmed_by == HISTOPATHOLOGY,
            *gravity(self.diagnosis, self.malignancy),
        )

    @property
    def verdict(self) -> tuple[str, str] | None:
        return (self.diagnosis, self.malignancy) if self.confirmed_by else None


@dataclass(frozen=True)
class Border(Record):
    """A border that a person drew, which is never recomputed; `id` is the capture's."""

    table = "borders"
    mask: str | None  # SHA-256 of the mask file, or None to go back to the device's own border

    @property
    def file(self) -> str | None:
        return self.mask

    @property
    def is_void(self) -> bool:
        return self.mask is None


@dataclass(frozen=True)
class CaptureRecord(Record):
    """Something said of one photograph. It moves with that photograph, and is erased with it."""

    capture: str

    @property
    def owner(self) -> str:
        return self.capture


@dataclass(frozen=True)
class Showing(CaptureRecord):
    """What a clinician was shown for a capture."""

    table = "showings"
    weights: str  # JSON
    cases: str  # JSON: [capture id, distance] for each, nearest first


@dataclass(frozen=True)
class Judgement(CaptureRecord):
    """One clinician's word on whether a case looks like a capture."""

    table = "judgements"
    compared_with: str
    similar: bool
    withdrawn: bool = False


@dataclass(frozen=True)
class FirstImpression(CaptureRecord):
    """What a clinician took a photograph for, before seeing its cases. It is never amended."""

    table = "first_impressions"
    diagnosis: str
    malignancy: str
    clinician: str
    time: str


@dataclass(frozen=True)
class QuizAnswer(CaptureRecord):
    """A learner's answer about one case, with the truth as it stood then."""

    table = "quiz_answers"
    learner: str  # an account's name, as `name_key` gives it
    time: str
    chosen: str  # a diagnosis
    action: str  # one of ACTIONS
    diagnosis: str
    malignancy: str


@dataclass(frozen=True)
class TeachingNote(Record):
    """What there is to learn from a case; `id` is its lesion's. With no `text`, it is removed."""

    table = "teaching_notes"
    text: str | None

    @property
    def precedence(self) -> tuple[float, ...]:
        return (not self.is_void,)

    @property
    def is_void(self) -> bool:
        return self.text is None


@dataclass(frozen=True)
class AccountChoice(Record):
    """How one clinician likes to work, in every room; `id` is derived from the account's name."""

    table = "account_choices"
    impression_first: bool


@dataclass(frozen=True)
class Letterhead(Record):
    """The clinic's own name and address. There is one for all rooms."""

    table = "letterheads"
    together = ()
    name: str | None = None
    address: str | None = None
    contact: str | None = None


@dataclass(frozen=True)
class Room(Record):
    """What the clinic calls one device; `id` is the device's."""

    table = "rooms"
    name: str


@dataclass(frozen=True)
class Adoption(Record):
    """The weights in use; `id` is the ranking's name."""

    table = "adoptions"
    weights: str | None  # JSON, or None for the shipped ones, as in the next
    previous: str | None
    reason: str
    evidence: int  # how many cases and judgements there were
    rolled_back: bool = False

    @property
    def precedence(self) -> tuple[float, ...]:
        return self.evidence, self.rolled_back


@dataclass(frozen=True)
class Event(Record):
    """A line of the audit trail. It names records by their ids alone."""

    table = "events"
    action: str
    clinician: str
    time: str
    about: str | None = None  # a patient, lesion or capture
    account: str | None = None  # the name of one that was acted on

    @property
    def owner(self) -> str | None:
        return self.about


@dataclass(frozen=True)
class Erasure(Record):
    """A marker that says what was erased. It holds only random ids, and stays for good."""

    table = "erasures"
    subjects: str  # patients, lesions and captures; parted by spaces, as in the next
    changes: str  # the changes that the eraser had seen, or those to imported records
    patient: str | None = None  # the record that the eraser named


@dataclass(frozen=True)
class Reprieve(Record):
    """A marker that keeps records from an erasure, as a room changed them before hearing of it."""

    table = "reprieves"
    erasure: str
    about: str  # the patient, lesion or capture that an administrator is asked about
    subjects: str  # that record, and what is filed under it; empty if the erasure never listed it
    settled: bool = False  # an administrator chose to keep them

    @property
    def precedence(self) -> tuple[float, ...]:
        return (self.settled,)


KINDS = {
    kind.table: kind
    for family in (Record, LesionRecord, CaptureRecord)
    for kind in family.__subclasses__()
    if hasattr(kind, "table")
}
