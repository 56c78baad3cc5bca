"""Figures about what was excised, and what the pathologist found in it."""

from statistics import median

from clinic.figures.figure import Figure, Unit, grouped, share, size
from pipeline.text import Text
from store.clock import today
from store.db.queries.figures import Histology, Operation
from store.db.records import IN_SITU, INVASIVE, MELANOMA, RE_EXCISION

_OUTCOMES = {
    "melanoma": Text("Melanoma"),
    "other_cancer": Text("Other cancer"),
    "uncertain": Text("Uncertain"),
    "benign": Text("Benign"),
}
_STAGES = {"in_situ": Text("In situ"), "invasive": Text("Invasive"), "unstated": Text("Not stated")}
# The limits are those of the AJCC's T categories, eighth edition.
_DEPTHS = {
    "under_0.8": Text("Under 0.8 mm"),
    "to_1": Text("0.8 to 1 mm"),
    "to_2": Text("Over 1, to 2 mm"),
    "to_4": Text("Over 2, to 4 mm"),
    "over_4": Text("Over 4 mm"),
}


def first_operations(operations: list[Operation]) -> list[Operation]:
    """Return each lesion's first biopsy or excision, if its day has come."""
    first: dict[str, Operation] = {}
    for each in operations:
        if each.procedure != RE_EXCISION and each.day <= today():
            first.setdefault(each.lesion, each)
    return list(first.values())


def known(excised: list[Operation], histology: dict[str, Histology]) -> dict[str, Histology]:
    """Return the histology of those lesions that have one, and no conflict about it."""
    found = ((each.lesion, histology.get(each.lesion)) for each in excised)
    return {lesion: said for lesion, said in found if said and not said.is_disputed}


def excised(operations: list[Operation], histology: dict[str, Histology]) -> Figure:
    reported = known(operations, histology)
    groups = grouped(
        {"reported": Text("With histology"), "awaited": Text("Awaited, or in conflict")},
        (("reported" if e.lesion in reported else "awaited", e.lesion) for e in operations),
    )
    return Figure(
        Text("Lesions excised"),
        len(operations),
        Unit.COUNT,
        len(operations),
        Text("With histology: %(count)s", count=len(reported)),
        Text(
            "Each lesion counts once, on the day of its first biopsy or excision, for the"
            " clinician who recorded that. Re-excisions do not count."
        ),
        groups,
    )


def _is_melanoma(said: Histology) -> bool:
    return (said.diagnosis, said.malignancy) == (MELANOMA, "malignant")


def number_needed_to_excise(histology: dict[str, Histology]) -> Figure:
    def outcome(said: Histology) -> str:
        if _is_melanoma(said):
            return "melanoma"
        return "other_cancer" if said.malignancy == "malignant" else said.malignancy

    groups = grouped(_OUTCOMES, ((outcome(said), lesion) for lesion, said in histology.items()))
    found = size(groups, "melanoma")
    return Figure(
        Text("Number needed to excise"),
        len(histology) / found if found else None,
        Unit.RATIO,
        len(histology),
        Text("Lesions: %(total)s. Melanomas: %(count)s", total=len(histology), count=found),
        Text(
            "The excised lesions that have histology, divided by the melanomas among them."
            " A lesion counts by its gravest report. A borderline one is uncertain."
        ),
        groups,
    )


def _melanomas(histology: dict[str, Histology]) -> dict[str, Histology]:
    return {lesion: said for lesion, said in histology.items() if _is_melanoma(said)}


def in_situ(histology: dict[str, Histology]) -> Figure:
    names = {IN_SITU: "in_situ", INVASIVE: "invasive", None: "unstated"}
    melanomas = _melanomas(histology).items()
    groups = grouped(_STAGES, ((names[said.invasion], lesion) for lesion, said in melanomas))
    method = Text("Of the melanomas whose gravest report says in situ or invasive.")
    early, stated = size(groups, "in_situ"), size(groups, "in_situ", "invasive")
    return share(Text("Melanomas in situ"), method, groups, early, stated)


def breslow(histology: dict[str, Histology]) -> Figure:
    def band(depth: float) -> str:
        if depth < 0.8:
            return "under_0.8"
        return next((f"to_{limit}" for limit in (1, 2, 4) if depth <= limit), "over_4")

    depths = {key: h.breslow_mm for key, h in _melanomas(histology).items() if h.breslow_mm}
    return Figure(
        Text("Breslow depth"),
        round(median(depths.values()), 3) if depths else None,
        Unit.MM,
        len(depths),
        Text("The median of %(total)s", total=len(depths)),
        Text("Of the invasive melanomas whose gravest report gives a depth."),
        grouped(_DEPTHS, ((band(depth), lesion) for lesion, depth in depths.items())),
    )
