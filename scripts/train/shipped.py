"""The shipped model's recipe, from the public collections to the model folder: `make model`."""

import shutil
import subprocess
from pathlib import Path

import click

from pipeline.network.model import CARD, NETWORKS, SHIPPED_MODEL
from scripts import datasets
from scripts.train import command
from store.db.database import Store

# Epochs of the view network, of each teacher and of the pattern network, and the lesions in a step.
# Each round starts from the last.
ROUNDS = ((16, 0, 0, 16), (0, 0, 17, 16), (0, 0, 11, 16), (7, 0, 0, 16), (0, 8, 85, 64))
_PHOTOGRAPHS = ("lomiri-wallpapers-16.04", "mate-backgrounds", "opencv-doc")  # Debian's packages


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("work", type=click.Path(file_okay=False, path_type=Path))
@click.option("--done", type=click.IntRange(0, len(ROUNDS)), default=0, help="Rounds to skip.")
def main(data: Path, work: Path, done: int) -> None:
    """Train on the collections in DATA, keeping the work in WORK, and replace the shipped model.

    With --done, the shipped model stands for that many rounds, and only the later ones are run.
    """
    with Store(work / "data") as store:
        datasets.stock(store, data, with_masks=True)
    _unpack_photographs(work / "photographs")
    model = SHIPPED_MODEL if done else None
    for number, (view_epochs, teacher_epochs, epochs, pairs) in enumerate(ROUNDS[done:], done):
        out = work / f"round-{number + 1}"
        arguments = [work / "data", out, "--seed", number]
        arguments += ["--view-epochs", view_epochs, "--epochs", epochs]
        arguments += ["--teacher-epochs", teacher_epochs, "--pairs", pairs]
        arguments += ["--close-ups", data / "close-ups", "--photographs", work / "photographs"]
        arguments += ["--start-from", model] if model else []
        command.main([str(each) for each in arguments], standalone_mode=False)
        model = out
    if model and model != SHIPPED_MODEL:
        for name in *NETWORKS, CARD:
            shutil.copyfile(model / name, SHIPPED_MODEL / name)


def _unpack_photographs(folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    subprocess.run(["apt-get", "download", *_PHOTOGRAPHS], cwd=folder, check=True)
    for package in folder.glob("*.deb"):
        subprocess.run(["dpkg-deb", "--extract", package, folder], check=True)


if __name__ == "__main__":
    main()
