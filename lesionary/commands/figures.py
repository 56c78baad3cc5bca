"""The clinic's own figures."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from lesionary.stores import open_existing
from lesionary.terminal import json_option, say, say_json
from pipeline.errors import LesionaryError, RecordError

if TYPE_CHECKING:
    from clinic.figures.figure import Figure
    from clinic.figures.figures import Figures
    from store.db.database import Store

_FORMATS = {"count": "{:,}", "ratio": "{:.1f}", "share": "{:.0%}", "days": "{:g}", "mm": "{:g} mm"}


@click.command()
@click.option("--from", "first", metavar="DAY", default="", help="The period's first day.")
@click.option("--to", "last", metavar="DAY", default="", help="The period's last day.")
@click.option("--clinician", metavar="NAME", default="", help="Only this clinician's work.")
@click.option("--list", "bar", metavar="FIGURE.GROUP", help="List one group's lesions instead.")
@json_option
@click.pass_obj
def figures(
    data: Path, first: str, last: str, clinician: str, bar: str | None, as_json: bool
) -> None:
    """The clinic's own figures, and the device's audit of itself."""
    from clinic.figures import figures as counting

    try:
        scope = counting.typed_scope(first, last, clinician)
    except RecordError as error:
        raise click.UsageError(str(error)) from error
    with open_existing(data) as store:
        found = counting.figures(store, scope)
        is_empty = not any(each.out_of for each in found.own.values())
        if (
            clinician
            and is_empty
            and not any(map(scope.is_by, known := counting.clinicians(store)))
        ):
            names = ", ".join(known) or "none"
            raise LesionaryError(f"no work is recorded under {clinician}. The names are: {names}")
        if bar is not None:
            _list(store, found, bar, as_json)
        elif as_json:
            say_json(_as_json(found))
        else:
            _print(found)


def _as_json(found: "Figures") -> dict[str, object]:
    return {
        "from": found.scope.first,
        "to": found.scope.last,
        "clinician": found.scope.clinician,
        "figures": {
            name: {
                "title": figure.title,
                "value": figure.value,
                "unit": figure.unit,
                "out_of": figure.out_of,
                "method": figure.method,
                "groups": {key: len(group.lesions) for key, group in figure.groups.items()},
            }
            for name, figure in (found.own | found.audit).items()
        },
        "over_time": {
            period: {"photographed": photographed, "excised": excised}
            for period, (photographed, excised) in found.over_time.items()
        },
    }


def _print(found: "Figures") -> None:
    from clinic.figures.self_audit import CAUTION

    scope = found.scope
    say(f"From {scope.first or 'the start'} to {scope.last or 'today'}")
    say(f"Clinician: {scope.clinician or 'all'}")
    for period, (photographed, excised) in found.over_time.items():
        say(f"  {period}: {photographed:,} photographed, {excised:,} excised")
    for name, figure in (found.own | found.audit).items():
        _print_figure(name, figure)
    say()
    say(CAUTION)


def _print_figure(name: str, figure: "Figure") -> None:
    value = "none" if figure.value is None else _FORMATS[figure.unit].format(figure.value)
    say()
    say(f"{figure.title}: {value} ({figure.basis})")
    say(f"  {figure.method}")
    for key, group in figure.groups.items():
        say(f"  {len(group.lesions):>7,}  {group.label} [{name}.{key}]")


def _list(store: "Store", found: "Figures", bar: str, as_json: bool) -> None:
    from clinic.common.audit import CONSOLE
    from clinic.figures.behind import lesions_of

    groups = {
        f"{name}.{key}": group
        for name, figure in (found.own | found.audit).items()
        for key, group in figure.groups.items()
    }
    if bar not in groups:
        raise click.UsageError(f"there is no group {bar!r}: the figures name each in brackets")
    rows = [
        {
            "patient": each.patient.code,
            "lesion": each.brief.label,
            "diagnosis": each.brief.diagnosis.diagnosis if each.brief.diagnosis else None,
        }
        for each in lesions_of(store, groups[bar], CONSOLE)
    ]
    if as_json:
        say_json(rows)
    else:
        for row in rows:
            say(f"{row['patient']}, lesion {row['lesion']}: {row['diagnosis'] or 'not confirmed'}")


COMMANDS = (figures,)
