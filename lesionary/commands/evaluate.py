"""The command that measures retrieval."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from lesionary.stores import open_existing
from lesionary.terminal import (
    PATH,
    by_option,
    folds_option,
    harmless,
    json_option,
    progress,
    say,
    say_json,
    say_skipped,
)
from pipeline.errors import EmptyAtlasError, LabelError

if TYPE_CHECKING:
    from clinic.learning.evaluate import Evaluation, Figures

_COLUMNS = {
    "melanoma_auc": "melanoma AUC",
    "cancer_auc": "cancer AUC",
    "missed_share": "missed",
    "benign_majority_share": "benign majority",
    "precision_at_10": "precision at 10",
}


@click.command()
@click.option("--queries", "folder", type=PATH, help="A labelled folder to ask with; never stored.")
@folds_option
@by_option
@click.option("--diagnoses", metavar="LIST", help="Only these, as queries and as atlas.")
@click.option("--collection", metavar="NAME", help="Only this one of the atlas.")
@click.option(
    "--exhaustive", is_flag=True, help="Compute every distance, for ranks and other weightings."
)
@click.option("--report", "page", type=PATH, help="Write plots and misses to this HTML file.")
@click.option("--adam", is_flag=True, help="Also test ADAM's classifier on the nevi and melanomas.")
@json_option
@click.pass_obj
def evaluate(
    data: Path,
    folder: Path | None,
    folds: set[int] | None,
    by: str,
    diagnoses: str | None,
    collection: str | None,
    exhaustive: bool,
    page: Path | None,
    adam: bool,
    as_json: bool,
) -> None:
    """Measure retrieval, on the atlas itself or on an outside collection."""
    if page and page.suffix.lower() not in (".html", ".htm"):
        raise click.UsageError("--report takes an .html name")

    from clinic.atlas import weights
    from clinic.atlas.signatures import load_atlas
    from clinic.learning import queries
    from clinic.learning.evaluate import evaluate
    from clinic.transfer.importing import collection_sizes
    from store.formats.vocabulary import read_diagnosis

    try:
        wanted = diagnoses and {read_diagnosis(w.strip()).diagnosis for w in diagnoses.split(",")}
    except LabelError as error:
        raise click.BadParameter(str(error), param_hint="--diagnoses") from error
    with open_existing(data) as store:
        with progress("Preparing the atlas") as report:
            atlas = load_atlas(store, report)
        if not atlas.size:
            raise EmptyAtlasError
        if collection is not None and collection not in collection_sizes(store):
            raise click.ClickException(harmless(f"no collection is named {collection}"))
        if folder:
            asking, skipped = queries.from_folder(store, atlas, folder, folds)
        else:
            asking, skipped = queries.from_atlas(store, atlas, folds), []
        asking = [
            query
            for query in asking
            if (not wanted or query.case.diagnosis in wanted)
            and (folder or collection in (None, query.case.collection))
        ]
        say_skipped(skipped, err=True)
        if not asking:
            raise click.ClickException("no query is of those folds, diagnoses and collection")
        with progress("Evaluating") as report:
            evaluation = evaluate(
                atlas,
                asking,
                weights.current(store, atlas.model, by),
                without_folds=folds if folds and not folder else (),
                only=lambda case: (
                    (not wanted or case.diagnosis in wanted)
                    and collection in (None, case.collection)
                ),
                exhaustive=exhaustive or page is not None,
                progress=report,
            )
        if folds and not folder and atlas.cases[evaluation.rows[0]].fold in folds:
            say(
                "The atlas has no other fold, so the queries are searched among themselves",
                err=True,
            )
        refused = {
            a.query.case.name or a.query.case.image: a.refusal
            for a in evaluation.asked
            if a.refusal
        }
        extras: dict[str, object] = {
            "skipped": [asdict(row) for row in skipped],
            "refused": refused,
        }
        for name, reason in refused.items():
            say(f"{name} counts as a miss: {reason}", err=True)
        if not as_json:
            _print(evaluation)
        if adam:
            from clinic.learning.adam import PUBLISHED, compare

            with progress("ADAM") as report:
                extras["adam"] = found = asdict(compare(store, atlas, evaluation, report))
            for name, published in () if as_json else PUBLISHED.items():
                say(f"ADAM's {name}: {found[name]:.1%} (published: {published:.1%})")
        if as_json:
            say_json(_as_json(evaluation) | extras)
        if page:
            from clinic.learning.evaluation_report import write_report

            write_report(store, evaluation, page)
    sys.exit(1 if skipped else 0)


def _as_json(evaluation: "Evaluation") -> dict[str, object]:
    def flat(summary: "Figures") -> dict[str, object]:
        return {
            "queries": summary.queries,
            "lesions": summary.lesions,
            **{name: e.value for name, e in summary.measures.items()},
            "intervals": {name: [e.low, e.high] for name, e in summary.measures.items()},
        }

    return {
        "by": evaluation.weights.by,
        "left_out_as_trained_on": evaluation.trained_on,
        "atlas_cases": len(evaluation.rows),
        **flat(evaluation.overall),
        **{
            f"per_{title}": {name: flat(summary) for name, summary in members.items()}
            for title, members in evaluation.groups.items()
        },
        "weights": evaluation.weights.shares,
        "other_weightings": evaluation.other_weightings,
    }


def _print(evaluation: "Evaluation") -> None:
    overall = evaluation.overall
    say(
        f"{overall.queries:,} queries of {overall.lesions:,} lesions against "
        f"{len(evaluation.rows):,} cases, by {evaluation.weights.by}, with 95% intervals"
    )
    if evaluation.trained_on:
        say(f"{evaluation.trained_on:,} more did not ask, as the network was trained on them")
    for name, e in overall.measures.items():
        say(f"  {name.replace('_', ' '):26}{e.value:7.3f}  ({e.low:.3f} to {e.high:.3f})")
    for name, auc in evaluation.other_weightings.items():
        if not name.endswith(" alone"):
            say(f"  {'AUC, ' + name:26}{auc:7.3f}")
    headings = "".join(f"{heading:18}" for heading in _COLUMNS.values()).rstrip()
    for title in "diagnosis", "collection", "confirmation", "skin_tone":
        if evaluation.groups[title]:
            say()
            say(f"{title.replace('_', ' '):26}queries  {headings}")
        for name, summary in evaluation.groups[title].items():
            found = (summary.measures.get(column) for column in _COLUMNS)
            cells = (f"{e.value:.3f} {e.low:.2f}-{e.high:.2f}   " if e else " " * 18 for e in found)
            say(f"  {name:24}{summary.queries:7}  {''.join(cells)}".rstrip())


COMMANDS = (evaluate,)
