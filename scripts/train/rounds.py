"""One round of training: from a data folder, and perhaps an earlier model, to a model folder."""

import shutil
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from torch import Tensor

from pipeline.errors import LesionaryError
from pipeline.network.model import PATTERN_NETWORK, VIEW_NETWORK, Model, fingerprint
from scripts.train.courses import FURTHER_VIEW_COURSE, PATTERN_COURSE, VIEW_COURSE, VIEW_PIXELS
from scripts.train.examples import Example, load_examples
from scripts.train.finishing.export import read_weights, write_card, write_network
from scripts.train.finishing.finish import finish_pattern, finish_view
from scripts.train.finishing.gates import Strangers
from scripts.train.fit import Run
from scripts.train.hardware import describe_hardware
from scripts.train.model import Network
from scripts.train.own_borders import find_borders
from scripts.train.split import split
from scripts.train.teaching.pupil import Schooling
from scripts.train.teaching.teacher import TEACHERS, Tuning
from store.db.database import Store


@dataclass(frozen=True)
class Round:
    """How long each network trains. With no epochs, the view network stays as it was."""

    view_epochs: int
    teacher_epochs: int  # of each teacher; with none, there are no teachers
    pattern_epochs: int
    pairs: int  # lesions in a step
    seed: int


def train_round(
    data: Path, out: Path, plan: Round, start: Model | None, strangers: Strangers
) -> None:
    """Train the view network, and then any teachers and the pattern network on its borders."""
    trained, held_out = _examples(data, start)
    print(f"training on {len(trained):,} images, calibrating on {len(held_out):,}", flush=True)
    shown = [(e.case.image, e.case.diagnosis, e.is_given) for e in trained]
    work = data / "training" / fingerprint(repr([plan, start and start.digest, shown]))
    for folder in work, out:
        folder.mkdir(parents=True, exist_ok=True)
    record: dict[str, Any] = {"images": len(trained), **asdict(plan), "on": describe_hardware()}

    weights = read_weights(start.folder / VIEW_NETWORK) if start else None
    course = FURTHER_VIEW_COURSE if start else VIEW_COURSE
    view_run = Run(course, trained, plan.view_epochs, plan.pairs, plan.seed, weights)
    view = view_run.finish(work / "view.pt")
    if start and not plan.view_epochs:
        shutil.copyfile(start.folder / VIEW_NETWORK, out / VIEW_NETWORK)
    else:
        write_network(finish_view(view, trained, held_out, strangers), out / VIEW_NETWORK)
        record |= {"close_ups": len(strangers.close_ups), "photographs": len(strangers.photographs)}
    find_borders(view, trained + held_out, VIEW_PIXELS)

    weights = read_weights(start.folder / PATTERN_NETWORK) if start else view.state_dict()
    network, seconds = _train_pattern(trained, plan, weights, work)
    pattern, limits = finish_pattern(network, trained, held_out)
    write_network(pattern, out / PATTERN_NETWORK)
    record["hours"] = round((view_run.seconds + seconds) / 3600, 2)
    write_card(limits, [example.case for example in trained], record, start, out)


def _train_pattern(
    examples: list[Example], plan: Round, start: dict[str, Tensor], work: Path
) -> tuple[Network, float]:
    """The pattern network, and the seconds that it and any teachers took."""
    teachers, seconds = [], 0.0
    for number in range(TEACHERS if plan.teacher_epochs else 0):
        tuning = Tuning(number, examples, plan.teacher_epochs, plan.seed)
        teachers.append(tuning.finish(work / f"teacher-{number}.pt"))
        seconds += tuning.seconds
    settings = examples, plan.pattern_epochs, plan.pairs, plan.seed, start
    run = Schooling(teachers, *settings) if teachers else Run(PATTERN_COURSE, *settings)
    return run.finish(work / "pattern.pt"), seconds + run.seconds


def _examples(data: Path, start: Model | None) -> tuple[list[Example], list[Example]]:
    """The examples to train on, and those held out that the `start` model has not seen either."""
    with Store(data, simulated=None) as store:
        training, held_out = split(store)
        held_out = [case for case in held_out if not (start and start.has_seen(*case.identities))]
        if not held_out:
            raise LesionaryError("the model to start from was trained on every held-out case")
        return load_examples(store, training), load_examples(store, held_out)
