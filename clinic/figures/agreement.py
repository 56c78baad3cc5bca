"""How often a clinician's impression agreed with the histology.

Impressions count as they stood when the lesion's first report was entered.
"""

from collections import defaultdict

from clinic.figures.excisions import first_operations
from clinic.figures.figure import Figure, Scope, grouped, share, size
from clinic.figures.waiting import first_entry
from pipeline.text import Text
from store.db.database import Store
from store.db.queries import figures as queries
from store.db.queries.figures import Histology, Operation, Said
from store.db.records import Impression

_GROUPS = {
    "same": Text("The same diagnosis"),
    "cancer_called_benign": Text("Cancer, thought benign"),
    "benign_called_cancer": Text("Benign, thought malignant"),
    "other": Text("Another difference"),
}


def agreement(
    store: Store,
    scope: Scope,
    histology: dict[str, Histology],
    operations: list[Operation],
    reports: dict[str, list[Said]],
) -> tuple[Figure, Figure]:
    """Return the figures for the last impression of these lesions, and for the first."""
    known_since: dict[str, str] = {}
    for each in operations:
        if each.is_reported and (entered := first_entry(reports.get(each.id, []))):
            known_since[each.lesion] = min(entered.time, known_since.get(each.lesion, "9999"))

    def is_before_report(lesion: str, said: Said) -> bool:
        return said.is_imported or said.time < known_since.get(lesion, "")

    excised_on = {each.lesion: each.day for each in first_operations(operations)}
    firsts: dict[str, Said] = {}
    given = defaultdict(list)
    for lesion, said in queries.first_impressions(store, histology):
        is_scar = said.day > excised_on[lesion]
        if is_scar or not (is_before_report(lesion, said) and scope.is_by(said.clinician)):
            continue
        # A retake's impression is not a first one, as the cases have been seen by then.
        if lesion not in firsts or said.day > firsts[lesion].day:
            firsts[lesion] = said
        if not said.withdrawn:
            given[lesion].append(said)
    # A discarded photograph may be of another mole, so what was said of it does not count.
    firsts = {lesion: said for lesion, said in firsts.items() if not said.withdrawn}
    roots = queries.parts_of(store, histology)
    for part, versions in queries.versions(store, Impression.table, roots).items():
        standing = _standing([each for each in versions if is_before_report(roots[part], each)])
        given[roots[part]] += [each for each in standing if scope.is_by(each.clinician)]
    lasts = {key: max(said, key=lambda each: each.time) for key, said in given.items() if said}
    last_method = Text(
        "Of the excised lesions with histology that had an impression before their report was"
        " entered. The last such impression counts, for the clinician who gave it."
    )
    first_method = Text(
        "Of the excised lesions with histology that had an impression before their cases were"
        " shown. Only “My impression first” records one, and the last visit's counts."
    )
    return (
        _figure(Text("Impression agreed with histology"), last_method, lasts, histology),
        _figure(Text("First impression agreed"), first_method, firsts, histology),
    )


def _standing(versions: list[Said]) -> list[Said]:
    """Return the versions since the last withdrawal, which left the lesion with no impression."""
    start = max((place for place, each in enumerate(versions, 1) if each.withdrawn), default=0)
    return versions[start:]


def _figure(
    title: Text, method: Text, impressions: dict[str, Said], histology: dict[str, Histology]
) -> Figure:
    def outcome(said: Said, truth: Histology) -> str:
        if (truth.malignancy, said.malignancy) == ("malignant", "benign"):
            return "cancer_called_benign"
        if (truth.malignancy, said.malignancy) == ("benign", "malignant"):
            return "benign_called_cancer"
        return "same" if said.diagnosis == truth.diagnosis else "other"

    members = ((outcome(said, histology[key]), key) for key, said in impressions.items())
    groups = grouped(_GROUPS, members)
    return share(title, method, groups, size(groups, "same"), len(impressions))
