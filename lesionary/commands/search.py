"""The command that searches with image files."""

import sys
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

import click

from clinic.common import notices
from lesionary.points import Places, point_option
from lesionary.stores import open_existing
from lesionary.terminal import (
    PATH,
    by_option,
    images_argument,
    json_option,
    progress,
    say,
    say_json,
)
from pipeline.errors import LesionaryError
from store.folders import list_images, printable

if TYPE_CHECKING:
    from clinic.neighbours.file_search import Found
    from clinic.neighbours.search import Neighbour

_MAX_ON_SHEET = 100


@click.command()
@images_argument
@by_option
@click.option("--top", type=click.IntRange(min=1), default=10, help="How many lesions to list.")
@click.option("--exhaustive", is_flag=True, help="Skip no distance: slower, and the same answer.")
@click.option("--sheet", type=PATH, help="Draw the image beside its neighbours in this PNG file.")
@point_option
@json_option
@click.pass_obj
def search(
    data: Path,
    images: tuple[Path, ...],
    by: str,
    top: int,
    exhaustive: bool,
    sheet: Path | None,
    places: Places,
    as_json: bool,
) -> None:
    """List the nearest confirmed cases of each image. Stores nothing."""
    paths = list_images(images)
    if sheet and (len(paths) > 1 or top > _MAX_ON_SHEET or sheet.suffix.lower() != ".png"):
        raise click.UsageError(
            f"--sheet takes a .png name, one image, and --top to {_MAX_ON_SHEET}"
        )

    # First, as CPython's stack grows in 16 kB chunks, and at the depth at which the rest would
    # import it, Numba's set-up maps and unmaps one thousands of times.
    import_module("numba")
    from clinic.atlas.signatures import load_atlas
    from clinic.atlas.weights import current
    from clinic.common.bulk import in_parallel
    from clinic.neighbours.file_search import search_file, write_sheet
    from pipeline.network.inference import load_ahead

    refused = False
    with open_existing(data) as store:
        if model := store.model:
            load_ahead(model)
        with progress("Preparing the atlas") as report:
            atlas = load_atlas(store, report)
        weights = current(store, atlas.model, by)
        for path, found in in_parallel(
            lambda path: search_file(
                atlas, path, weights, top=top, exhaustive=exhaustive, places=places
            ),
            paths,
        ):
            name = printable(path.name)
            if isinstance(found, LesionaryError):
                refused = True
                if as_json:
                    say_json({"image": name, "status": "refused", "reason": str(found)})
                else:
                    say(f"{name}: {found}. {notices.REFUSAL}", err=True)
                continue
            if as_json:
                say_json({"image": name, "status": "ok", **_as_json(found)})
            else:
                _print(name, found, store.simulated)
            if sheet:
                write_sheet(store, path, found, sheet)
    sys.exit(1 if refused else 0)


def _as_json(found: "Found") -> dict[str, object]:
    answer = found.answer
    return {
        "familiar": answer.familiar,
        "faults": found.faults,
        "timings_ms": found.timings_ms,
        "neighbours": [_neighbour_as_json(each) for each in answer.neighbours],
        "differential": [
            _neighbour_as_json(each) | {"rank": each.rank} for each in answer.differential
        ],
    }


def _neighbour_as_json(neighbour: "Neighbour") -> dict[str, object]:
    from clinic.atlas.browse import age_of

    case = neighbour.case
    return {
        "image": case.name or case.image,
        "lesion_id": case.source_id or case.lesion,
        "diagnosis": case.diagnosis,
        "malignancy": case.malignancy,
        "subtype": case.subtype or None,
        "confirmed_by": case.confirmed_by,
        "site": case.site or None,
        "age": age_of(case),
        "collection": case.collection,
        "credit": case.credit,
        "licence": case.licence,
        "whole_field": bool(case.whole_field),
        "distance": neighbour.distance,
        "channels": neighbour.channels,
    }


def _print(name: str, found: "Found", simulated: bool) -> None:
    answer = found.answer
    say(name)
    for n in answer.neighbours:
        case = n.case
        say(
            f"{n.rank:4}  {n.distance:.3f}  {case.diagnosis:<24} {case.confirmed_by:<20} "
            f"{case.name or case.image}{' (no border)' if case.whole_field else ''}"
        )
    tally = (f"{t.shown} {t.name} (atlas {t.atlas_share:.1%})" for t in answer.tally())
    ranks = (f"{n.case.diagnosis} {n.rank or 'beyond 100'}" for n in answer.differential)
    for line in (
        ", ".join(tally) or notices.ONE_RESPECT,
        f"Rank of the nearest: {', '.join(ranks)}",
        *notices.for_answer(answer.familiar, found.faults, simulated=simulated),
    ):
        say(f"  {line}")


COMMANDS = (search,)
