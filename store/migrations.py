"""The schema, as the steps that lead to it. A released step is never edited."""

from sqlite_utils import Database, Migrations

migrations = Migrations("lesionary")


@migrations()
def first_schema(db: Database) -> None:
    db.executescript("""
        -- Local
        CREATE TABLE settings (name TEXT PRIMARY KEY, value ANY NOT NULL) STRICT;

        -- Shared. Writer and counter are not unique: a cloned card forks its writer's chain.
        CREATE TABLE changes (
            id TEXT PRIMARY KEY,
            writer TEXT NOT NULL,
            counter INTEGER NOT NULL,
            predecessor TEXT,
            supersedes TEXT NOT NULL,
            kind TEXT NOT NULL,
            subject TEXT NOT NULL,
            content_hash TEXT NOT NULL,
            hash TEXT NOT NULL,
            content TEXT
        ) STRICT;
        CREATE TABLE images (sha256 TEXT PRIMARY KEY, file BLOB NOT NULL) STRICT;
        CREATE TABLE patients (
            id TEXT PRIMARY KEY,
            change TEXT NOT NULL REFERENCES changes,
            code TEXT NOT NULL,
            initials TEXT,
            birth_year INTEGER,
            alias_of TEXT REFERENCES patients
        ) STRICT;
        CREATE TABLE lesions (
            id TEXT PRIMARY KEY,
            change TEXT NOT NULL REFERENCES changes,
            patient TEXT REFERENCES patients,
            site TEXT,
            alias_of TEXT REFERENCES lesions,
            source_id TEXT,
            source_patient TEXT,
            fold INTEGER
        ) STRICT;
        CREATE TABLE captures (
            id TEXT PRIMARY KEY,
            change TEXT NOT NULL REFERENCES changes,
            image TEXT NOT NULL REFERENCES images,
            lesion TEXT REFERENCES lesions,
            covered INTEGER NOT NULL,
            taken_at TEXT,
            clinician TEXT,
            device TEXT,
            light_mode TEXT,
            magnification REAL,
            mm_per_pixel REAL,
            collection TEXT,
            name TEXT,
            credit TEXT,
            licence TEXT,
            age TEXT,
            sex TEXT
        ) STRICT;
        CREATE INDEX captures_by_lesion ON captures (lesion);
        CREATE TABLE diagnoses (
            id TEXT PRIMARY KEY REFERENCES lesions,
            change TEXT NOT NULL REFERENCES changes,
            diagnosis TEXT NOT NULL,
            malignancy TEXT NOT NULL CHECK (malignancy IN ('benign', 'uncertain', 'malignant')),
            confirmed_by TEXT,
            source_words TEXT,
            subtype TEXT
        ) STRICT;
        CREATE TABLE borders (
            id TEXT PRIMARY KEY REFERENCES captures,
            change TEXT NOT NULL REFERENCES changes,
            mask TEXT NOT NULL REFERENCES images
        ) STRICT;
        CREATE TABLE showings (
            id TEXT PRIMARY KEY,
            change TEXT NOT NULL REFERENCES changes,
            capture TEXT NOT NULL REFERENCES captures,
            weights TEXT NOT NULL,
            cases TEXT NOT NULL
        ) STRICT;

        -- Derived
        CREATE TABLE signatures (
            capture TEXT PRIMARY KEY REFERENCES captures,
            version TEXT NOT NULL,
            whole_field INTEGER NOT NULL,
            signature BLOB NOT NULL
        ) STRICT;
        CREATE TABLE previews (
            capture TEXT PRIMARY KEY REFERENCES captures,
            jpeg BLOB NOT NULL
        ) STRICT;
        CREATE VIEW cases AS
            SELECT captures.id AS capture, image, name, collection, credit, licence, age, sex,
                lesions.id AS lesion, lesions.source_id, lesions.source_patient, lesions.site,
                lesions.fold, coalesce(patients.alias_of, patients.id) AS patient,
                diagnosis, malignancy, confirmed_by, subtype
            FROM captures
            JOIN lesions AS filed ON filed.id = captures.lesion
            JOIN lesions ON lesions.id = coalesce(filed.alias_of, filed.id)
            JOIN diagnoses ON diagnoses.id = lesions.id
            LEFT JOIN patients ON patients.id = lesions.patient
            WHERE covered AND confirmed_by IS NOT NULL;
    """)


@migrations()
def weights_and_judgements(db: Database) -> None:
    db.executescript("""
        CREATE TABLE judgements (
            id TEXT PRIMARY KEY,
            change TEXT NOT NULL REFERENCES changes,
            capture TEXT NOT NULL REFERENCES captures,
            compared_with TEXT NOT NULL REFERENCES captures,
            similar INTEGER NOT NULL
        ) STRICT;
        CREATE TABLE adoptions (
            id TEXT PRIMARY KEY,
            change TEXT NOT NULL REFERENCES changes,
            weights TEXT,
            previous TEXT,
            reason TEXT NOT NULL,
            evidence INTEGER NOT NULL,
            rolled_back INTEGER NOT NULL
        ) STRICT;
    """)
