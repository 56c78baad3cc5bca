"""Queries about patients. A patient's `root` is the record under which merged records are shown."""

from store.db.database import Store
from store.db.queries.audit import IS_ACT
from store.db.records import Accession, Capture, Lesion, Patient
from store.ids import comparable_code

_PARTS = "(SELECT id FROM patients WHERE root = ?1)"
_RECENT_EVENTS = 2000  # lines of the audit trail in which the latest patients are sought


def root(store: Store, patient: str | None) -> Patient:
    """Return the patient, or the record that they have been merged into."""
    return store.need(Patient, store.value("SELECT root FROM patients WHERE id = ?", patient))


def parts(store: Store, patient: str) -> list[Patient]:
    """Return a root, and then the records that are merged into it."""
    return store.select(Patient, "root = ?1 ORDER BY id != ?1, code, id", patient)


def namesakes(store: Store, patient: str) -> list[Patient]:
    """Return the other patients who have one of this root's codes."""
    where = """id != ?1 AND id IN (SELECT root FROM patients
        WHERE code IN (SELECT code FROM patients WHERE root = ?1))"""
    return store.select(Patient, where, patient)


def with_code(store: Store, code: str) -> dict[str, str]:
    """Map each record that has exactly this code to its root."""
    return dict(store.rows("SELECT id, root FROM patients WHERE code = ? ORDER BY id", code))


def matching(store: Store, text: str) -> list[str]:
    """Return the roots of the patients who match this text, best match first.

    Either the code holds the whole text, or each of its words is a part of the code, the initials,
    the year of birth, or the last two run together.
    """
    words = text.split()
    initials = "replace(replace(initials, '.', ''), ' ', '')"
    each_word = " AND ".join(
        f"""(instr(code, ?{n}) OR birth_year = ?{n}
            OR replace(?{n}, '.', '') IN ({initials}, {initials} || birth_year))"""
        for n in range(2, len(words) + 2)
    )
    sql = f"""SELECT root FROM patients WHERE instr(code, ?1) OR {each_word}
        ORDER BY code != ?1, instr(code, ?1) != 1 AND substr(code, -length(?1)) != ?1, code"""
    return list(dict.fromkeys(store.column(sql, text, *words)))


def latest_seen(store: Store, most: int) -> list[str]:
    """Return the roots of the patients whose records were used last. Being listed is no use."""
    sql = f"""SELECT root
        FROM (SELECT about, time FROM events WHERE {IS_ACT} ORDER BY time DESC LIMIT ?)
        JOIN patients ON id = about GROUP BY 1 ORDER BY max(time) DESC LIMIT ?"""
    return store.column(sql, _RECENT_EVENTS, most)


def count_lesions(store: Store, patient: str) -> int:
    sql = f"SELECT count(*) FROM lesions WHERE patient IN {_PARTS} AND root = id"
    return int(store.value(sql, patient))


def consents(store: Store, patient: str) -> bool:
    """Tell whether a root has agreed to sharing. If records are merged, each must have."""
    sql = (
        "SELECT min(coalesce(given, 0)) FROM patients LEFT JOIN consents USING (id) WHERE root = ?"
    )
    return bool(store.value(sql, patient))


def overviews(store: Store, patient: str) -> list[Capture]:
    """Return a root's overview photographs, latest first."""
    where = f"overview_of IN {_PARTS} AND NOT discarded ORDER BY taken_at DESC"
    return store.select(Capture, where, patient)


def accessions(store: Store, patient: str, day: str) -> list[Accession]:
    """Return the accession numbers of a root's visit. Of several, every room takes the first."""
    where = f"patient IN {_PARTS} AND day = ?2 ORDER BY patient != ?1, id"
    return store.select(Accession, where, patient, day)


def everything_of(store: Store, patient: str) -> list[str]:
    """Return the ids of a root's records, lesions and captures, discarded ones too."""
    lesions = f"SELECT id FROM lesions WHERE patient IN {_PARTS}"
    captures = f"SELECT id FROM captures WHERE lesion IN ({lesions}) OR overview_of IN {_PARTS}"
    return store.column(f"SELECT id FROM {_PARTS} UNION {lesions} UNION {captures}", patient)


def imported_under(store: Store, code: str) -> list[Lesion]:
    """Return the imported lesions whose table gave their patient this code."""
    return store.select(Lesion, "source_code = ?", comparable_code(code))
