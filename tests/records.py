"""Quick ways to make a clinic's records, and to compare two devices."""

from contextlib import ExitStack, contextmanager
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

from clinic.access import recovery
from clinic.common.audit import CONSOLE, Clinician
from clinic.records import captures, diagnoses, patients, reports, specimens, work_lists
from clinic.records.captures import Target
from clinic.records.optics import Optics
from clinic.transfer.sync import sync
from store.clock import today
from store.db.database import Store
from store.db.records import KINDS

DOCTOR = Clinician("Doctor", admin=True)
OPTICS = Optics("polarised", 10.0)
CODE = recovery.new_code()


def add_patient(store, code="A1"):
    return patients.save(store, None, code, "", "", DOCTOR).id


def photograph_of(store, file, patient=None, lesion=None, optics=OPTICS):
    return captures.save(store, file, Target(patient, lesion), optics, DOCTOR)


def day(offset=0):
    return (date.fromisoformat(today()) + timedelta(offset)).isoformat()


def excise(store, lesion, number="", offset=0, procedure="excision"):
    return specimens.record(store, lesion, procedure, day(offset), number, DOCTOR).id


def report(store, specimen, diagnosis, *shown, **fields):
    """Enter or correct a report, which covers the captures shown."""
    typed = reports.Typed(diagnosis, covers=[each.id for each in shown], **fields)
    reports.enter(store, specimen, typed, DOCTOR, replaces=reports.version(store, specimen))


def confirm(store, capture, diagnosis="nevus", way="histopathology"):
    """By histopathology, it is the report of a new specimen, whose id is returned."""
    if way != "histopathology":
        return diagnoses.diagnose(
            store,
            capture.lesion,
            DOCTOR,
            diagnosis=diagnosis,
            confirmed_by=way,
            covers=[capture.id],
        )
    specimen = excise(store, capture.lesion)
    report(store, specimen, diagnosis, capture)
    return specimen


def listed(store, name):
    return [item.id for item in work_lists.items(store, name)]


class Clock:
    """The time and time zone that records are made in. Each reading takes a second."""

    def __init__(self, monkeypatch):
        self.time, clock = datetime(2027, 1, 4, 12, tzinfo=UTC), self
        self.zone = "UTC"

        class Time(datetime):
            @classmethod
            def now(cls, tz=None):
                clock.time += timedelta(seconds=1)
                return clock.time

        class Day(date):
            @classmethod
            def today(cls):
                return clock.time.astimezone(ZoneInfo(clock.zone)).date()

        monkeypatch.setattr("store.clock.datetime", Time)
        monkeypatch.setattr("store.clock.date", Day)

    def wait(self, days, hours=0):
        self.time += timedelta(days, hours=hours)


@contextmanager
def clinic(folder, rooms=2):
    """Devices that share a key, and then a stick."""
    with ExitStack() as stack:
        stores = [stack.enter_context(Store(folder / f"room {n}")) for n in range(rooms)]
        for store in stores:
            recovery.adopt(store, CODE, CONSOLE)
        (folder / "stick").mkdir(exist_ok=True)
        yield *stores, folder / "stick"


def carry(stick, *stores, **options):
    """Sync each in turn, and return the last report."""
    return [sync(store, stick, DOCTOR, **options) for store in stores][-1]


def contents(store):
    """All that two devices must agree on."""
    tables = {}
    for table in [*KINDS, "cases", "carried", "spared"]:
        names = store.column("SELECT name FROM pragma_table_info(?) ORDER BY name", table)
        tables[table] = sorted(store.rows(f"SELECT {', '.join(names)} FROM {table}"), key=str)
    return tables | {
        "changes": sorted(store.rows("SELECT id, hash, content FROM changes")),
        "images": sorted(store.column("SELECT sha256 FROM images")),
    }


def files_in(folder):
    return {
        path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }
