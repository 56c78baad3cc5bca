"""Grow an atlas with varied transformations of its own cases. It can be stopped and resumed."""

import cv2
import numpy as np

from clinic.common.bulk import in_batches, in_parallel
from pipeline.analysis import clean
from pipeline.arrays import Image, Mask, as_bytes
from pipeline.codec import encode_jpeg
from pipeline.describe.segmented import Segmented
from pipeline.describe.signature import describe
from pipeline.network.inference import read_pattern, read_view
from pipeline.network.inputs import balance, crop_around, square_around
from pipeline.network.model import Model, load_model, signature_version
from pipeline.regions import fit_within, solid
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
        _, view, image = clean(load_image(store, sources[source][0]))
        found = read_view(model, image, view.field).mask
        mask = found if found.any() else view.field
        return [_variant(model, image, mask, int(key[:12], 16)) for key in wanted[source]]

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


def _variant(model: Model, image: Image, mask: Mask, seed: int) -> Derived:
    """Describe a transformed image. Its border moves with it, which spares half of an analysis."""
    chance, size = np.random.default_rng(seed), mask.shape[::-1]
    turn = cv2.getRotationMatrix2D((0, 0), chance.uniform(0, 360), chance.uniform(0.8, 1.3))[:, :2]
    turn = turn * [chance.choice([-1, 1]), chance.uniform(0.85, 1.15)]
    centre = square_around(as_bytes(mask))
    move = np.column_stack([turn, np.divide(size, 2) - turn @ (centre.x, centre.y)])
    image = cv2.warpAffine(image, move, size, borderMode=cv2.BORDER_REFLECT)
    mask = solid(cv2.warpAffine(as_bytes(mask), move, size, flags=cv2.INTER_NEAREST) > 0)
    gamma, gains = chance.uniform(0.8, 1.25), chance.uniform(225, 265, 3)
    curves = (np.arange(256)[:, None] / 255) ** gamma * gains
    image = cv2.LUT(image, curves.clip(0, 255).astype(np.uint8)[:, None])

    field = np.ones_like(mask)
    crop = crop_around(balance(image, field), mask * np.uint8(255), model.crop_side)
    signature = describe(Segmented(image, mask, field, read_pattern(model, crop)))
    return Derived(signature_version(model), signature, False, encode_jpeg(fit_within(image, 96)))
