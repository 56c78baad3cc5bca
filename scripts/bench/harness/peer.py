"""The thesis's five-function search, assembled from OpenCV, GUDHI and Topp."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import topp
from gudhi.sklearn.cubical_persistence import CubicalPersistence

from clinic.neighbours.file_search import search_file
from pipeline.arrays import Array
from pipeline.describe.signature import descriptions
from pipeline.rank.weights import shipped
from pipeline.topology.size_graph import FUNCTIONS, total_variation
from scripts.bench.harness.timing import report, timed
from store.atlas.atlas import Atlas


def run(atlas: Atlas, camera: Path) -> Iterator[bool]:
    """The peer's atlas is prepared beforehand, untimed, from our own diagrams."""
    rows = atlas.in_order(None)
    parts = [descriptions(atlas.index.signature(row)) for row in rows]
    prepared = {
        name: [topp.prepare_diagram(_points(each[name])) for each in parts] for name in FUNCTIONS
    }
    weights, ratios = shipped("thesis"), []
    for path in sorted(camera.iterdir())[::9]:
        found, _ = timed(partial(search_file, atlas, path, weights))
        ours = timed(partial(search_file, atlas, path, shipped("overall")))[1]
        ratios.append((timed(partial(_search, path, prepared), 1)[1], ours))
    theirs, ours = np.median(ratios, axis=0)
    yield report(
        "the peers' search",
        f"{theirs:.1f} s, {theirs / ours:,.0f}× ours",
        bool(theirs >= 300 * ours),
    )
    own = descriptions(found.analysis.signature)
    totals = _totals({name: _points(own[name]) for name in FUNCTIONS}, prepared)
    nearest: dict[str, str] = {}
    for row in rows[np.argsort(totals, kind="stable")]:
        nearest.setdefault(atlas.cases[row].lesion, atlas.cases[row].capture)
    same = list(nearest.values())[:10] == [each.case.capture for each in found.answer.neighbours]
    yield report("given the same diagrams, its ten are those of --by thesis", str(same), same)


def _points(description: Array) -> Array:
    points = description.reshape(-1, 2).astype(float)
    points[0, 1] = np.inf
    return points


def _search(path: Path, prepared: dict[str, list[Any]]) -> Array:
    image = cv2.resize(np.asarray(cv2.imread(str(path))), (692, 390), interpolation=cv2.INTER_AREA)
    grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
    hair = cv2.morphologyEx(grey, cv2.MORPH_BLACKHAT, np.ones((17, 17))) > 10
    image = cv2.inpaint(image, hair.view(np.uint8), 1, cv2.INPAINT_TELEA)
    mask = cv2.threshold(
        cv2.blur(image[..., 0], (9, 9)), 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU
    )[1]
    border = max(cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0], key=len)
    inside = cv2.resize(cv2.fillPoly(np.zeros_like(mask), [border], 1), None, fx=0.25, fy=0.25) > 0
    blocks = cv2.resize(image, inside.shape[::-1], interpolation=cv2.INTER_AREA)
    planes = [*cv2.split(blocks), total_variation(blocks)]
    radii = np.hypot(*(border[::4, 0] - border[:, 0].mean(axis=0)).T)
    grids = [
        *(np.where(inside, plane, 255.0) for plane in planes),
        100 * radii[None] / radii.mean(),
    ]
    diagrams = CubicalPersistence(0).fit_transform(grids)
    names = ("blue", "green", "red", "total_variation", "border")
    return np.argsort(_totals(dict(zip(names, diagrams, strict=True)), prepared))[:10]


def _totals(diagrams: dict[str, Array], prepared: dict[str, list[Any]]) -> Array:
    totals: Array = sum(
        factor
        * np.array(topp.bottleneck_distances(topp.prepare_diagram(diagrams[name]), prepared[name]))
        for name, factor in shipped("thesis").factors.items()
    )  # type: ignore[assignment]
    return totals
