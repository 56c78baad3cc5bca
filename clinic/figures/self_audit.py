"""The device's audit of itself: how the clinic's confirmed lesions fared among their ten.

It counts the cases that were recorded as shown, and searches nothing anew.
"""

import json

from clinic.figures.figure import Figure, Group, Scope, grouped, share, size
from pipeline.text import Text
from store.db.database import Store
from store.db.queries import figures as queries
from store.db.records import MELANOMA

CAUTION = Text(
    "The audit knows only the lesions that were confirmed. A cancer that was never excised is not"
    " in it, so the device may do worse than it shows."
)
_UNKNOWN = {"unknown": Text("Its ten are no longer in the atlas")}
_MAJORITIES = {
    "malignant_majority": Text("Malignant majority"),
    "no_majority": Text("No majority"),
    "benign_majority": Text("Benign majority"),
} | _UNKNOWN
_FOUND = {"found": Text("A melanoma was shown"), "not_found": Text("None was shown")} | _UNKNOWN


def audit(store: Store, scope: Scope) -> dict[str, Figure]:
    shown = scope.among(queries.first_showings(store, queries.confirmed(store)))
    tens = [[capture for capture, _ in json.loads(each.cases)] for each in shown]
    verdicts = queries.verdicts(store, {capture for ten in tens for capture in ten})
    majorities: dict[str, list[tuple[str, str]]] = {"benign": [], "uncertain": [], "malignant": []}
    melanomas = []
    for each, ten in zip(shown, tens, strict=True):
        known = [verdicts.get(capture) for capture in ten]
        majorities[each.malignancy].append((_majority(known), each.lesion))
        if (each.diagnosis, each.malignancy) == (MELANOMA, "malignant"):
            melanomas.append((_melanoma_among(known), each.lesion))
    return {
        "audit_cancers": _figure(
            Text("Cancers with a benign majority"),
            Text(
                "Of the confirmed cancers, by the first ten that were shown for the last"
                " photograph that the diagnosis covers. A majority is more than half of them."
            ),
            grouped(_MAJORITIES, majorities["malignant"]),
            "benign_majority",
        ),
        "audit_benign": _figure(
            Text("Benign lesions with a malignant majority"),
            Text("Of the lesions that are confirmed as benign, counted as the cancers are."),
            grouped(_MAJORITIES, majorities["benign"]),
            "malignant_majority",
        ),
        "audit_melanomas": _figure(
            Text("Melanomas with a melanoma among their ten"),
            Text("Of the confirmed melanomas, by the same ten as for the cancers."),
            grouped(_FOUND, melanomas),
            "found",
        ),
    }


def _majority(ten: list[tuple[str, str] | None]) -> str:
    """Name the majority. It is unknown only if the cases that have gone could have changed it."""
    sides = [each[1] for each in ten if each]
    most, side = max((sides.count(side), side) for side in ("benign", "malignant"))
    if most > len(ten) / 2:
        return f"{side}_majority"
    return "unknown" if most + ten.count(None) > len(ten) / 2 else "no_majority"


def _melanoma_among(ten: list[tuple[str, str] | None]) -> str:
    if any(each and each[0] == MELANOMA for each in ten):
        return "found"
    return "unknown" if None in ten else "not_found"


def _figure(title: Text, method: Text, groups: dict[str, Group], counted: str) -> Figure:
    count, total = size(groups, counted), size(groups, *groups) - size(groups, "unknown")
    return share(title, method, groups, count, total)
