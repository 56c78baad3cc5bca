"""Today's schema, whole. docs/formats.md says what each table holds.

Every statement can run on an older store too, where it adds only what is missing.
"""

# The columns under each "Derived" comment are kept up to date by `projections` or `change_log`.
SCHEMA = """
-- Local: these stay on this device.

CREATE TABLE IF NOT EXISTS settings (name TEXT PRIMARY KEY, value ANY NOT NULL) STRICT;
CREATE TABLE IF NOT EXISTS accounts (
    key TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    pin TEXT,
    admin INTEGER NOT NULL,
    failures INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE TABLE IF NOT EXISTS calibrations (
    camera TEXT NOT NULL,
    light_mode TEXT NOT NULL,
    magnification REAL NOT NULL,
    mm_per_pixel REAL,
    white TEXT,
    PRIMARY KEY (camera, light_mode, magnification)
) STRICT;
CREATE TABLE IF NOT EXISTS bundles (id TEXT PRIMARY KEY, state TEXT) STRICT, WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS bundled (
    bundle TEXT NOT NULL,
    change INTEGER NOT NULL,
    PRIMARY KEY (bundle, change)
) STRICT, WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS bundled_by_change ON bundled (change);

-- Shared: the log and its images.

-- Writer and counter are not unique, because a cloned card forks its writer's chain.
CREATE TABLE IF NOT EXISTS changes (
    id TEXT PRIMARY KEY,
    writer TEXT NOT NULL,
    counter INTEGER NOT NULL,
    predecessor TEXT,
    supersedes TEXT NOT NULL,
    kind TEXT NOT NULL,
    subject TEXT NOT NULL,
    content_hash TEXT NOT NULL,
    hash TEXT NOT NULL,
    content TEXT,
    -- Derived
    owner TEXT,
    file TEXT
) STRICT;
CREATE INDEX IF NOT EXISTS changes_by_subject ON changes (subject);
CREATE INDEX IF NOT EXISTS changes_by_owner ON changes (owner) WHERE owner NOT NULL;
CREATE INDEX IF NOT EXISTS changes_by_file ON changes (file) WHERE file NOT NULL;
CREATE INDEX IF NOT EXISTS changes_by_writer ON changes (writer, counter);

-- SQLite keeps the start of a row in a page that it shuffles, leaving copies behind.
-- The padding pushes all of a picture into pages of its own, which erasing zeroes.
CREATE TABLE IF NOT EXISTS images (
    sha256 TEXT PRIMARY KEY,
    padding BLOB NOT NULL DEFAULT (zeroblob(4096)),
    file BLOB NOT NULL
) STRICT;

-- Shared: one table for each class in `records`. Its `change` is the last one to have a say.

CREATE TABLE IF NOT EXISTS patients (
    id TEXT PRIMARY KEY,
    change TEXT NOT NULL,
    code TEXT NOT NULL,
    initials TEXT,
    birth_year INTEGER,
    alias_of TEXT,
    sex TEXT,
    phototype INTEGER,
    own_history INTEGER,
    family_history INTEGER,
    note TEXT,
    family_name TEXT,
    given_name TEXT,
    birth_date TEXT,
    -- Derived: the record under which merged records are shown
    root TEXT
) STRICT;
CREATE INDEX IF NOT EXISTS patients_by_code ON patients (code, root, id);
CREATE INDEX IF NOT EXISTS patients_by_root ON patients (root);
CREATE INDEX IF NOT EXISTS patients_by_alias ON patients (alias_of) WHERE alias_of NOT NULL;

CREATE TABLE IF NOT EXISTS consents (
    id TEXT PRIMARY KEY,
    change TEXT NOT NULL,
    given INTEGER NOT NULL
) STRICT;

CREATE TABLE IF NOT EXISTS accessions (
    id TEXT PRIMARY KEY,
    change TEXT NOT NULL,
    patient TEXT NOT NULL,
    day TEXT NOT NULL,
    number TEXT NOT NULL
) STRICT;
CREATE INDEX IF NOT EXISTS accessions_by_patient ON accessions (patient);

CREATE TABLE IF NOT EXISTS lesions (
    id TEXT PRIMARY KEY,
    change TEXT NOT NULL,
    patient TEXT,
    site TEXT,
    alias_of TEXT,
    source_id TEXT,
    source_patient TEXT,
    fold INTEGER,
    number INTEGER,
    map_x REAL,
    map_y REAL,
    -- Derived
    root TEXT,
    source_code TEXT,  -- the code in source_patient, in the form in which codes are compared
    -- Derived for a root, from all of its merged parts
    reported TEXT,  -- the gravest standing report
    diagnosed TEXT,  -- with no report, the gravest row of diagnoses
    disputed INTEGER NOT NULL DEFAULT 0,
    followed_from TEXT  -- its first photograph's time, if they span a year
) STRICT;
CREATE INDEX IF NOT EXISTS lesions_by_patient ON lesions (patient) WHERE patient NOT NULL;
CREATE INDEX IF NOT EXISTS lesions_by_code ON lesions (source_code) WHERE source_code NOT NULL;
CREATE INDEX IF NOT EXISTS lesions_by_root ON lesions (root);
CREATE INDEX IF NOT EXISTS lesions_by_alias ON lesions (alias_of) WHERE alias_of NOT NULL;
CREATE INDEX IF NOT EXISTS lesions_disputed ON lesions (id) WHERE disputed;
CREATE INDEX IF NOT EXISTS lesions_followed ON lesions (followed_from) WHERE followed_from NOT NULL;

CREATE TABLE IF NOT EXISTS captures (
    id TEXT PRIMARY KEY,
    change TEXT NOT NULL,
    image TEXT NOT NULL,
    lesion TEXT,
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
    sex TEXT,
    overview_of TEXT,
    discarded INTEGER NOT NULL DEFAULT 0,
    white TEXT,
    skin_tone TEXT,
    day TEXT,
    change_confirmed INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX IF NOT EXISTS captures_by_lesion ON captures (lesion, discarded, taken_at);
CREATE INDEX IF NOT EXISTS overviews ON captures (overview_of) WHERE overview_of NOT NULL;
CREATE INDEX IF NOT EXISTS captures_by_day ON captures (day, clinician, lesion)
    WHERE taken_at NOT NULL AND NOT discarded;
CREATE INDEX IF NOT EXISTS discarded_captures ON captures (taken_at) WHERE discarded;

CREATE TABLE IF NOT EXISTS pins (
    id TEXT PRIMARY KEY,
    change TEXT NOT NULL,
    lesion TEXT NOT NULL,
    overview TEXT NOT NULL,
    x REAL NOT NULL,
    y REAL NOT NULL
) STRICT;
CREATE INDEX IF NOT EXISTS pins_by_lesion ON pins (lesion);

CREATE TABLE IF NOT EXISTS borders (
    id TEXT PRIMARY KEY,
    change TEXT NOT NULL,
    mask TEXT NOT NULL
) STRICT;

CREATE TABLE IF NOT EXISTS specimens (
    id TEXT PRIMARY KEY,
    change TEXT NOT NULL,
    lesion TEXT NOT NULL,
    procedure TEXT,
    day TEXT NOT NULL,
    number TEXT,
    cancelled INTEGER NOT NULL
) STRICT;
CREATE INDEX IF NOT EXISTS specimens_by_lesion ON specimens (lesion);

CREATE TABLE IF NOT EXISTS reports (
    id TEXT PRIMARY KEY,
    change TEXT NOT NULL,
    lesion TEXT NOT NULL,
    diagnosis TEXT NOT NULL,
    malignancy TEXT NOT NULL CHECK (malignancy IN ('benign', 'uncertain', 'malignant')),
    source_words TEXT,
    subtype TEXT,
    invasion TEXT,
    breslow_mm REAL,
    ulcerated INTEGER,
    margins TEXT,
    text TEXT,
    covers TEXT NOT NULL,
    withdrawn INTEGER NOT NULL,
    -- Derived: two rooms gave it different diagnoses
    disputed INTEGER NOT NULL
) STRICT;
CREATE INDEX IF NOT EXISTS reports_by_lesion ON reports (lesion);

CREATE TABLE IF NOT EXISTS closures (
    id TEXT PRIMARY KEY,
    change TEXT NOT NULL,
    lesion TEXT NOT NULL,
    finding TEXT,
    reason TEXT
) STRICT;
CREATE INDEX IF NOT EXISTS closures_by_lesion ON closures (lesion);

CREATE TABLE IF NOT EXISTS follow_ups (
    id TEXT PRIMARY KEY,
    change TEXT NOT NULL,
    lesion TEXT NOT NULL,
    booked TEXT NOT NULL,
    due TEXT NOT NULL,
    cancelled INTEGER NOT NULL,
    carried INTEGER NOT NULL,
    -- Derived: the capture that fulfils it
    fulfilled_by TEXT
) STRICT;
CREATE INDEX IF NOT EXISTS follow_ups_by_lesion ON follow_ups (lesion);
CREATE INDEX IF NOT EXISTS open_follow_ups ON follow_ups (due)
    WHERE NOT cancelled AND fulfilled_by IS NULL;

CREATE TABLE IF NOT EXISTS fulfilments (
    id TEXT PRIMARY KEY,
    change TEXT NOT NULL,
    lesion TEXT NOT NULL,
    follow_up TEXT NOT NULL,
    capture TEXT NOT NULL
) STRICT;
CREATE INDEX IF NOT EXISTS fulfilments_by_follow_up ON fulfilments (follow_up);

CREATE TABLE IF NOT EXISTS diagnoses (
    id TEXT PRIMARY KEY,
    change TEXT NOT NULL,
    diagnosis TEXT NOT NULL,
    malignancy TEXT NOT NULL CHECK (malignancy IN ('benign', 'uncertain', 'malignant')),
    confirmed_by TEXT,
    source_words TEXT,
    subtype TEXT,
    -- Derived: two rooms gave it different diagnoses
    disputed INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX IF NOT EXISTS melanomas_without_histology ON diagnoses (id)
    WHERE diagnosis = 'melanoma' AND confirmed_by != 'histopathology';

CREATE TABLE IF NOT EXISTS impressions (
    id TEXT PRIMARY KEY,
    change TEXT NOT NULL,
    diagnosis TEXT NOT NULL,
    malignancy TEXT NOT NULL,
    subtype TEXT,
    withdrawn INTEGER NOT NULL
) STRICT;

CREATE TABLE IF NOT EXISTS decisions (
    id TEXT PRIMARY KEY,
    change TEXT NOT NULL,
    action TEXT NOT NULL,
    decided TEXT NOT NULL,
    day TEXT,
    specimen TEXT,
    after TEXT
) STRICT;

CREATE TABLE IF NOT EXISTS notes (
    id TEXT PRIMARY KEY,
    change TEXT NOT NULL,
    lesion TEXT NOT NULL,
    text TEXT NOT NULL,
    clinician TEXT NOT NULL,
    time TEXT NOT NULL,
    withdrawn INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX IF NOT EXISTS notes_by_lesion ON notes (lesion);

CREATE TABLE IF NOT EXISTS checklists (
    id TEXT PRIMARY KEY,
    change TEXT NOT NULL,
    lesion TEXT NOT NULL,
    day TEXT NOT NULL,
    ticked TEXT NOT NULL,
    withdrawn INTEGER NOT NULL
) STRICT;
CREATE INDEX IF NOT EXISTS checklists_by_lesion ON checklists (lesion);

CREATE TABLE IF NOT EXISTS first_impressions (
    id TEXT PRIMARY KEY,
    change TEXT NOT NULL,
    capture TEXT NOT NULL,
    diagnosis TEXT NOT NULL,
    malignancy TEXT NOT NULL,
    clinician TEXT NOT NULL,
    time TEXT NOT NULL
) STRICT;
CREATE INDEX IF NOT EXISTS first_impressions_by_capture ON first_impressions (capture);

CREATE TABLE IF NOT EXISTS teaching_notes (
    id TEXT PRIMARY KEY,
    change TEXT NOT NULL,
    text TEXT NOT NULL
) STRICT;

CREATE TABLE IF NOT EXISTS quiz_answers (
    id TEXT PRIMARY KEY,
    change TEXT NOT NULL,
    capture TEXT NOT NULL,
    learner TEXT NOT NULL,
    time TEXT NOT NULL,
    chosen TEXT NOT NULL,
    action TEXT NOT NULL,
    diagnosis TEXT NOT NULL,
    malignancy TEXT NOT NULL
) STRICT;
CREATE INDEX IF NOT EXISTS quiz_answers_by_learner ON quiz_answers (learner, time);

CREATE TABLE IF NOT EXISTS account_choices (
    id TEXT PRIMARY KEY,
    change TEXT NOT NULL,
    impression_first INTEGER NOT NULL
) STRICT;

CREATE TABLE IF NOT EXISTS letterheads (
    id TEXT PRIMARY KEY,
    change TEXT NOT NULL,
    name TEXT,
    address TEXT,
    contact TEXT
) STRICT;

CREATE TABLE IF NOT EXISTS rooms (
    id TEXT PRIMARY KEY,
    change TEXT NOT NULL,
    name TEXT NOT NULL
) STRICT;

CREATE TABLE IF NOT EXISTS showings (
    id TEXT PRIMARY KEY,
    change TEXT NOT NULL,
    capture TEXT NOT NULL,
    weights TEXT NOT NULL,
    cases TEXT NOT NULL
) STRICT;
CREATE INDEX IF NOT EXISTS showings_by_capture ON showings (capture);

CREATE TABLE IF NOT EXISTS judgements (
    id TEXT PRIMARY KEY,
    change TEXT NOT NULL,
    capture TEXT NOT NULL,
    compared_with TEXT NOT NULL,
    similar INTEGER NOT NULL,
    withdrawn INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX IF NOT EXISTS judgements_by_capture ON judgements (capture);

CREATE TABLE IF NOT EXISTS adoptions (
    id TEXT PRIMARY KEY,
    change TEXT NOT NULL,
    weights TEXT,
    previous TEXT,
    reason TEXT NOT NULL,
    evidence INTEGER NOT NULL,
    rolled_back INTEGER NOT NULL
) STRICT;

CREATE TABLE IF NOT EXISTS events (
    id TEXT PRIMARY KEY,
    change TEXT NOT NULL,
    action TEXT NOT NULL,
    clinician TEXT NOT NULL,
    time TEXT NOT NULL,
    about TEXT,
    account TEXT
) STRICT;
CREATE INDEX IF NOT EXISTS events_by_time ON events (time);
CREATE INDEX IF NOT EXISTS acts_by_time ON events (time) WHERE action != 'listed';
CREATE INDEX IF NOT EXISTS events_by_subject ON events (about);

CREATE TABLE IF NOT EXISTS erasures (
    id TEXT PRIMARY KEY,
    change TEXT NOT NULL,
    subjects TEXT NOT NULL,
    changes TEXT NOT NULL,
    patient TEXT
) STRICT;

CREATE TABLE IF NOT EXISTS reprieves (
    id TEXT PRIMARY KEY,
    change TEXT NOT NULL,
    erasure TEXT NOT NULL,
    about TEXT NOT NULL,
    subjects TEXT NOT NULL,
    settled INTEGER NOT NULL
) STRICT;

-- Derived: these follow from the log and the images.

CREATE TABLE IF NOT EXISTS signatures (
    capture TEXT PRIMARY KEY,
    version TEXT NOT NULL,
    whole_field INTEGER NOT NULL,
    signature BLOB NOT NULL
) STRICT;
CREATE TABLE IF NOT EXISTS previews (
    capture TEXT PRIMARY KEY,
    padding BLOB NOT NULL DEFAULT (zeroblob(4096)),
    jpeg BLOB NOT NULL
) STRICT;
-- How good one of the clinic's own photographs is: see `queries.photographs.Grade`.
CREATE TABLE IF NOT EXISTS grades (
    capture TEXT PRIMARY KEY,
    version TEXT NOT NULL,
    grade INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
-- How much a photograph differs from an earlier one of its lesion.
CREATE TABLE IF NOT EXISTS differences (
    capture TEXT PRIMARY KEY,
    earlier TEXT NOT NULL,
    version TEXT NOT NULL,
    amount REAL,
    area REAL
) STRICT, WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS differences_by_earlier ON differences (earlier);
CREATE TABLE IF NOT EXISTS lacking (sha256 TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS touched (
    serial INTEGER PRIMARY KEY AUTOINCREMENT,
    lesion TEXT UNIQUE
) STRICT;

-- Each id that an erasure lists. `subject` tells a record from a change.
CREATE TABLE IF NOT EXISTS erased (
    id TEXT NOT NULL,
    erasure TEXT NOT NULL,
    subject INTEGER NOT NULL,
    old INTEGER NOT NULL,  -- version 0.3.0 wrote the erasure
    PRIMARY KEY (id, erasure)
) STRICT, WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS erased_subjects ON erased (id) WHERE subject;
-- Each record that a reprieve keeps from an erasure.
CREATE TABLE IF NOT EXISTS spared (
    id TEXT NOT NULL,
    erasure TEXT NOT NULL,
    PRIMARY KEY (id, erasure)
) STRICT, WITHOUT ROWID;

-- The decisions and diagnoses of version 0.3.0, as `carrying` translates them. The columns are
-- those of `changes`, and `owner` is the lesion.
CREATE TABLE IF NOT EXISTS carried (
    id TEXT NOT NULL,
    writer TEXT NOT NULL,
    counter INTEGER NOT NULL,
    predecessor TEXT,
    supersedes TEXT NOT NULL,
    kind TEXT NOT NULL,
    subject TEXT NOT NULL,
    content_hash TEXT NOT NULL,
    hash TEXT NOT NULL,
    content TEXT NOT NULL,
    owner TEXT NOT NULL,
    file TEXT
) STRICT;
CREATE INDEX IF NOT EXISTS carried_by_subject ON carried (subject);
CREATE INDEX IF NOT EXISTS carried_by_owner ON carried (owner);

-- Views

-- Everything that has been said about any record.
CREATE VIEW IF NOT EXISTS statements AS SELECT * FROM changes UNION ALL SELECT * FROM carried;

-- The records that are erased, and that no reprieve keeps.
CREATE VIEW IF NOT EXISTS gone AS
    SELECT id FROM erased WHERE subject AND NOT EXISTS (
        SELECT 1 FROM spared WHERE spared.id = erased.id AND spared.erasure = erased.erasure);

-- The atlas. A report lists the captures that it covers; for any other diagnosis, each capture
-- says whether it is covered. Only what agrees with the lesion's diagnosis covers anything.
CREATE VIEW IF NOT EXISTS cases AS
    SELECT captures.id AS capture, image, name, credit, licence,
        -- A patient's case is the clinic's own, and its folder may be named after the patient.
        iif(lesions.patient IS NULL, collection, NULL) AS collection,
        -- A patient's age is rounded down to five years, as the public collections give theirs.
        coalesce(age, CAST((substr(taken_at, 1, 4) - patients.birth_year) / 5 * 5 AS TEXT)) AS age,
        captures.sex, skin_tone,
        lesions.id AS lesion, lesions.source_id, lesions.source_patient,
        coalesce(lesions.site, filed.site) AS site, lesions.fold, patients.root AS patient,
        coalesce(report.diagnosis, other.diagnosis) AS diagnosis,
        coalesce(report.malignancy, other.malignancy) AS malignancy,
        iif(report.id IS NULL, other.confirmed_by, 'histopathology') AS confirmed_by,
        iif(report.id IS NULL, other.subtype, nullif(substr(
            coalesce(', ' || report.subtype, '') || coalesce(', ' || report.invasion, '')
            || coalesce(', Breslow ' || report.breslow_mm || ' mm', ''), 3), '')) AS subtype
    FROM captures
    JOIN lesions AS filed ON filed.id = captures.lesion
    JOIN lesions ON lesions.id = filed.root
    LEFT JOIN reports AS report ON report.id = lesions.reported
    LEFT JOIN diagnoses AS other ON other.id = lesions.diagnosed
    LEFT JOIN patients ON patients.id = lesions.patient
    WHERE NOT discarded AND NOT lesions.disputed
        AND CASE WHEN lesions.reported NOT NULL THEN EXISTS (
            SELECT 1 FROM lesions AS part CROSS JOIN reports ON reports.lesion = part.id
            WHERE part.root = lesions.id AND NOT reports.withdrawn
                AND (reports.diagnosis, reports.malignancy) = (report.diagnosis, report.malignancy)
                AND instr(reports.covers, captures.id))
        WHEN lesions.diagnosed = filed.id THEN covered
        ELSE covered AND lesions.diagnosed NOT NULL AND EXISTS (
            SELECT 1 FROM diagnoses AS own WHERE own.id = filed.id AND own.confirmed_by NOT NULL
                AND (own.diagnosis, own.malignancy) = (other.diagnosis, other.malignancy))
        END
        AND (lesions.patient IS NULL OR patients.id IS NOT NULL) AND image NOT IN lacking
        AND captures.id NOT IN (SELECT id FROM borders WHERE mask IN lacking);
"""
