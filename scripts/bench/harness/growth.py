"""Grow an atlas with varied transformations of its own cases. It can be stopped and resumed."""

import cv2
import numpy as np

from clinic.common.bulk import in_batches, in_parallel
from pipeline.analysis import analyse, clean
from pipeline.arrays import Image
from pipeline.codec import encode_jpeg
from pipeline.network.model import Model, load_model, signature_version
from pipeline.regions import fit_within
from store.db import change_log
from store.db.database import Store
from store.db.derived import Derived, save_derived
from store.db.images import add_image, load_image
from store.db.records import Capture, Diagnosis, Lesion
from store.ids import derived_id


def grow(store: Store, size: int) -> None:
    """Each new case is turned, mirrored, zoomed, stretched and lit anew."""
    sql = """SELECT image, diagnosis, malignancy, site FROM cases
        WHERE collection != 'grown' ORDER BY image"""
    sources, model = store.rows(sql), load_model()
    wanted: dict[int, list[str]] = {}
    for number in range(size - len(sources)):
        key = derived_id("grown", str(number))
        if not store.value("SELECT 1 FROM captures WHERE id = ?", key):
            wanted.setdefault(number % len(sources), []).append(key)

    def variants(source: int) -> list[Derived]:
        image = clean(load_image(store, sources[source][0]))[2]
        return [_variant(model, image, int(key[:12], 16)) for key in wanted[source]]

    for batch in in_batches(in_parallel(variants, wanted), lambda _: 0):
        with store.transaction():
            for source, made in batch:
                assert isinstance(made, list)
                _, diagnosis, malignancy, site = sources[source]
                for key, derived in zip(wanted[source], made, strict=True):
                    for record in (
                        Lesion(key, site=site),
                        Diagnosis(key, diagnosis, malignancy, "as published"),
                        Capture(
                            key, add_image(store, derived.preview), key, True, collection="grown"
                        ),
                    ):
                        change_log.write(store, record, "benchmark")
                    save_derived(store, key, derived)


def _variant(model: Model, image: Image, seed: int) -> Derived:
    chance, (height, width) = np.random.default_rng(seed), image.shape[:2]
    middle = np.array([width, height]) / 2
    turn = cv2.getRotationMatrix2D((0, 0), chance.uniform(0, 360), chance.uniform(0.8, 1.3))[:, :2]
    turn = turn * [chance.choice([-1, 1]), chance.uniform(0.85, 1.15)]
    matrix = np.column_stack([turn, middle - turn @ middle])
    image = cv2.warpAffine(image, matrix, (width, height), borderMode=cv2.BORDER_REFLECT)
    curves = (np.arange(256)[:, None] / 255) ** chance.uniform(0.8, 1.25) * chance.uniform(
        225, 265, 3
    )
    image = cv2.LUT(image, curves.clip(0, 255).astype(np.uint8)[:, None])
    analysis = analyse(encode_jpeg(image, quality=95), model, labelled=True)
    preview = encode_jpeg(fit_within(image, 96))
    return Derived(signature_version(model), analysis.signature, False, preview)
