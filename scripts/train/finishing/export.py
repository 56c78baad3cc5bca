"""Write a model folder, and read the trained weights back from one."""

import json
from collections import Counter
from pathlib import Path
from typing import Any

import onnx
import torch
from torch import Tensor

from pipeline.errors import ModelError
from pipeline.network.inference import INPUTS, OUTPUTS
from pipeline.network.model import CARD, FORMAT, Model, fingerprint, network_digests
from scripts.train.courses import CROP_SIDE, VIEW_PIXELS
from scripts.train.finishing.heads import PATTERN_LENGTH, FinishedPattern, FinishedView
from scripts.train.model import BACKBONE
from store.db.cases import Case


def write_card(
    familiar_within: list[float],
    cases: list[Case],
    this_round: dict[str, Any],
    start: Model | None,
    out: Path,
) -> None:
    """Write the card of the networks in `out`. It includes what trained the `start` model."""
    earlier = json.loads((start.folder / CARD).read_bytes()) if start else {}
    credits = Counter(
        f"{case.credit or 'uncredited'} ({case.licence or 'no licence given'})" for case in cases
    )
    credits |= Counter(earlier.get("images_by_credit"))
    seen = {fingerprint(identity) for case in cases for identity in case.identities}
    card = {
        "format": FORMAT,
        "sha256": network_digests(out),
        "backbone": f"timm/{BACKBONE} (Apache-2.0)",
        "view_pixels": VIEW_PIXELS,
        "crop_side": CROP_SIDE,
        "pattern_length": PATTERN_LENGTH,
        "rounds": [*earlier.get("rounds", []), this_round],
        "images_by_credit": dict(credits.most_common()),
        "familiar_within": familiar_within,
        "trained_on": " ".join(sorted(seen.union(start.trained_on if start else ()))),
    }
    (out / CARD).write_text(json.dumps(card, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")


def read_weights(path: Path) -> dict[str, Tensor]:
    """The weights in a network's file, under the names that `Network` gives them."""
    weights = {
        each.name.removeprefix("network."): torch.tensor(onnx.numpy_helper.to_array(each))
        for each in onnx.load(path).graph.initializer
        if each.name.startswith("network.")
    }
    if not weights:
        raise ModelError(f"{path} was not made by this training")
    return weights


def write_network(finished: FinishedView | FinishedPattern, path: Path) -> None:
    """Write a network to the file of its name. The pictures that it takes may have any size."""
    image = torch.zeros(1, CROP_SIDE, CROP_SIDE, 3, dtype=torch.uint8)
    samples = {"image": image, "focus": image[..., 0].clone()}
    inputs, outputs = INPUTS[path.name], OUTPUTS[path.name]
    free = {name: {1: "height", 2: "width"} for name in inputs}
    free |= {name: {2: "rows", 3: "columns"} for name in outputs if name == "mask"}
    torch.onnx.export(
        finished,
        tuple(samples[name] for name in inputs),
        path,
        input_names=inputs,
        output_names=outputs,
        dynamic_axes=free,
        opset_version=20,
        do_constant_folding=False,  # so that the weights keep their names, for `read_weights`
        dynamo=False,  # the newer exporter writes the paths of this machine's files into the model
    )
