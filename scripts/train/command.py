"""The training command."""

from pathlib import Path

import click
import cv2
import torch

from pipeline.errors import LesionaryError
from pipeline.network.model import load_model
from scripts import datasets
from scripts.train.finishing.gates import Strangers
from scripts.train.rounds import Round, train_round

_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command()
@click.argument("data", type=_FOLDER)
@click.argument("out", type=click.Path(file_okay=False, path_type=Path))
@click.option("--epochs", type=click.IntRange(min=0), default=16, help="Of the pattern network.")
@click.option("--view-epochs", type=click.IntRange(min=0), help="[default: as --epochs]")
@click.option("--teacher-epochs", type=click.IntRange(min=0), default=0, help="[default: none]")
@click.option("--pairs", type=click.IntRange(min=2), default=16, help="Lesions in a step.")
@click.option("--seed", type=click.IntRange(min=0), default=0, show_default=True)
@click.option("--threads", type=click.IntRange(min=1), help="[default: every core]")
@click.option("--start-from", type=_FOLDER, help="A model folder to train further.")
@click.option("--close-ups", type=_FOLDER, help="Lesions photographed with no dermatoscope.")
@click.option("--photographs", type=_FOLDER, help="JPEG photographs of anything but skin.")
def main(
    data: Path,
    out: Path,
    epochs: int,
    view_epochs: int | None,
    teacher_epochs: int,
    pairs: int,
    seed: int,
    threads: int | None,
    start_from: Path | None,
    close_ups: Path | None,
    photographs: Path | None,
) -> None:
    """Train on the atlas in the data folder DATA, and write the model folder OUT.

    Run again with the same arguments, it goes on from its last checkpoint. It uses any CUDA GPU.
    """
    view_epochs = epochs if view_epochs is None else view_epochs
    plan = Round(view_epochs, teacher_epochs, epochs, pairs, seed)
    if not plan.view_epochs and not start_from:
        raise click.UsageError("with no --start-from, the view network needs at least one epoch")
    torch.set_num_threads(threads or torch.get_num_threads())
    cv2.setNumThreads(1)
    try:
        strangers = Strangers(
            datasets.close_ups(close_ups, for_training=True) if close_ups else [],
            datasets.photographs(photographs) if photographs else [],
        )
        train_round(data, out, plan, load_model(start_from) if start_from else None, strangers)
    except LesionaryError as error:
        raise click.ClickException(str(error)) from error
