"""Commands that work with the thesis's files and repeat its experiment."""

from dataclasses import asdict
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

import click

from lesionary.stores import open_existing
from lesionary.terminal import PATH, by_option, folds_option, json_option, progress, say, say_json
from pipeline.names import SOLVERS
from store.db.data_folder import has_store

if TYPE_CHECKING:
    from clinic.learning.thesis_summary import Experiment

_SHOWN = ("specificity", "sensitivity", "accuracy", "precision_at_10")


@click.group()
def matrices() -> None:
    """The thesis's (N+2)×(N+2) distance matrices."""


@matrices.command()
@click.argument("folder", metavar="DIR", type=PATH)
@by_option
@click.option("--format", "kind", type=click.Choice(["csv", "xlsx"]), default="csv")
@folds_option
@click.option("--sample", type=click.IntRange(min=2), help="Only so many cases, always the same.")
@click.pass_obj
def export(
    data: Path, folder: Path, by: str, kind: str, folds: set[int] | None, sample: int | None
) -> None:
    """Write one matrix per channel, over the atlas's nevi and melanomas."""
    from clinic.atlas.signatures import load_atlas
    from clinic.learning.matrices import export
    from pipeline.describe.channels import select

    with open_existing(data) as store, progress("Exporting") as report:
        atlas, channels = load_atlas(store, report), select(by)
        count = export(
            atlas, folder, channels, suffix=f".{kind}", folds=folds, sample=sample, progress=report
        )
    say(f"{len(channels)} matrices of {count:,} cases are in {folder}")


@matrices.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=PATH)
@click.option("--model", type=click.Choice(["vector", "matrix"]), default="vector")
@click.option("--solver", type=click.Choice([*SOLVERS, "grid"]), default="nnls")
@click.option(
    "--triple",
    type=(click.FloatRange(0, 1),) * 3,
    metavar="R S T",
    help="The matrix model's distances between classes, nevi and melanomas.  [default: .9 .1 .4]",
)
@json_option
@click.pass_obj
def fit(
    data: Path,
    files: tuple[Path, ...],
    model: str,
    solver: str,
    triple: tuple[float, float, float] | None,
    as_json: bool,
) -> None:
    """Fit one weight to each file, or each in a folder. The device keeps its own weights."""
    if triple and not (model == "matrix" and triple[0] > triple[1] and triple[0] > triple[2]):
        raise click.UsageError("--triple needs --model matrix, and R above both S and T")

    from clinic.learning.matrices import fit_files, people_by_id
    from pipeline.rank.fit.models import TRIPLES
    from store.formats.sources import tables_in

    files = tuple(file for each in files for file in tables_in(each) or [each])
    triple = (triple or TRIPLES[0]) if model == "matrix" else None
    people = {}
    if has_store(data):
        with open_existing(data) as store:
            people = people_by_id(store)
    fitted = fit_files(files, data, triple=triple, solver=solver, people=people)
    if as_json:
        say_json(asdict(fitted))
        return
    for path, weight in zip(files, fitted.weights, strict=True):
        say(f"{weight:10.6f}  {path}")
    say(f"The vote's accuracy on these same lesions: {fitted.accuracy:.1%}")
    say(f'Always answering "nevus" would give {fitted.always_nevus:.1%}')
    if fitted.cross_validated:
        say(f"Cross-validated, in five folds of {fitted.people:,} people, with 95% intervals:")
    else:
        say("Cross-validation needs five people with a melanoma, and five without")
    for name, e in fitted.cross_validated.items():
        say(f"  {name.replace('_', ' '):14}{e.value:.3f}  ({e.low:.3f} to {e.high:.3f})")


@click.command()
@click.option("--seed", type=click.IntRange(min=0), default=0, help="Which draw of lesions.")
@click.option(
    "--repeats", type=click.IntRange(1, 1000), default=1, help="How many draws, from --seed on."
)
@click.option("--plot", type=PATH, metavar="FILE", help="Draw the results, as PNG, SVG or PDF.")
@click.option("--export", "folder", type=PATH, metavar="DIR", help="Write the draws as CSV files.")
@json_option
@click.pass_obj
def thesis(
    data: Path, seed: int, repeats: int, plot: Path | None, folder: Path | None, as_json: bool
) -> None:
    """Repeat the thesis's experiment on 72 nevi and 35 melanomas of the atlas."""
    if plot and plot.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise click.UsageError("--plot takes a .png, .svg or .pdf name")

    from clinic.atlas.signatures import load_atlas
    from clinic.learning.thesis import repeat
    from clinic.learning.thesis_summary import export_draws, summarise

    with open_existing(data) as store, progress("Describing") as report:
        draws = repeat(store, load_atlas(store, report), range(seed, seed + repeats), report)
    experiment = summarise(draws)
    if as_json:
        say_json(asdict(experiment))
    else:
        _print(experiment)
    if folder:
        export_draws(draws, folder)
    if plot:
        from clinic.learning.thesis_plot import write_plot

        write_plot(draws, experiment, plot)


def _print(experiment: "Experiment") -> None:
    def cells(*values: float | None) -> str:
        *shares, precision = values
        percents = "".join(" " * 6 if x is None else f"{100 * x:6.1f}" for x in shares)
        return percents + (" " * 7 if precision is None else f"{precision:7.3f}")

    say("spec, sens, acc: specificity, sensitivity and accuracy of the ten neighbours' vote, in %")
    say("P@10: the share of the ten that have the query's diagnosis")
    say("The thesis scored its weights on the lesions that fitted them; unseen ones are the test")
    say(f'Always answering "nevus" has an accuracy of {experiment.always_nevus:.1%}')
    if repeated := experiment.repeats > 1:
        say(f"Figures are means of {experiment.repeats} draws. Last come the 95% intervals of the")
        say("unseen accuracy, and of its gain over equal weights on the same draws")
    else:
        say("This is one draw, and draws differ by more than the methods do: use --repeats")
    for table, lines in groupby(experiment.lines, lambda line: line.table):
        unseen = f"{experiment.unseen_lesions} unseen"
        say()
        say(f"{table:44}{'published':>13} |{'the same 107':>25} |{unseen:>25}")
        headings = f"{'':44}   acc   P@10" + " |  spec  sens   acc   P@10" * 2
        say(headings + f" |{'acc':>13}{'gain':>15}" * repeated)
        for line in lines:
            parts = [cells(line.published_accuracy, line.published_precision_at_10)]
            parts += [cells(*(p[name] for name in _SHOWN)) for p in (line.same, line.unseen) if p]
            if "unseen" in line.intervals:
                own, gain = (line.intervals[part]["accuracy"] for part in ("unseen", "gain"))
                limits = (100 * limit for limit in (*own, *gain))
                parts.append("{:5.1f} to {:4.1f}{:+6.1f} to {:+5.1f}".format(*limits))
            say(f"{line.model:24}{line.solver:20}{' |'.join(parts)}")


COMMANDS = (matrices, thesis)
