"""The off-line moment: fit new weights, and adopt them only if they are clearly better.

Nothing is written until the one transaction at the end, so it can be killed at any time.
"""

import hashlib
from dataclasses import asdict, dataclass, field
from functools import partial
from statistics import NormalDist

import numpy as np

from clinic.atlas.signatures import load_atlas
from clinic.atlas.weights import current, default
from clinic.common.audit import Clinician
from clinic.common.bulk import Progress, each_in_parallel, no_progress
from clinic.common.priority import Pause, give_way
from clinic.common.status import remember
from clinic.learning import candidates
from clinic.learning.judgements import judged_pairs
from pipeline.arrays import Array
from pipeline.rank.scores import VOTERS
from pipeline.rank.weights import Weights
from store.atlas.atlas import Atlas
from store.db import change_log
from store.db.database import Store
from store.db.queries.learning import count_judgements
from store.db.records import Adoption

_LEAST_OF_A_DIAGNOSIS, _LEAST_PEOPLE = 5, 30  # on each side of the split
_ENOUGH_OWN, _ENOUGH_OWN_MELANOMAS = 100, 10  # held-out lesions, to judge by the clinic's alone
_MOST_HELD_OUT = 600
_FALSE_ADOPTION = 0.05  # the chance of adopting any candidate when none is better
_GROWTH_AFTER_ROLLBACK = 1.1  # or the next night would adopt the same weights again


@dataclass(frozen=True)
class Trial:
    """How one set of weights did on the held-out lesions."""

    name: str
    agreement: float  # share of the ten with the query's diagnosis, weighted by rank and rarity
    gain: float  # over the current weights
    noise: float  # the gain that chance could give
    missed: int  # melanomas with no melanoma among their ten


@dataclass(frozen=True)
class Outcome:
    """How a refit ended: the name of the weights that it adopted, if any, and why."""

    adopted: str | None
    reason: str
    held_out: int = 0  # lesions
    own_patients: bool = False
    trials: list[Trial] = field(default_factory=list)


def is_held_out(person: str) -> bool:
    """Return whether a person is among the third whom no fit sees, on any night or device."""
    return hashlib.sha256(person.encode()).digest()[0] % 3 == 0


def refit(
    store: Store, clinician: Clinician, *, by: str = "overall", progress: Progress = no_progress
) -> Outcome:
    """Try new weights for one ranking. It stands still while a press is being answered."""

    def report(done: int, total: int) -> None:
        give_way(store)
        progress(done, total)

    atlas = load_atlas(store, report)
    last, before = store.get(Adoption, by), current(store, atlas.model, by)
    evidence = atlas.size + count_judgements(store)
    if last and last.rolled_back and evidence < _GROWTH_AFTER_ROLLBACK * last.evidence:
        outcome, winner = Outcome(None, "too few new cases since the last rollback"), None
    else:
        outcome, winner = _contest(store, atlas, before, progress)
    with store.transaction():
        if store.get(Adoption, by) != last:
            outcome = Outcome(None, "the weights were changed while this refit ran")
        elif winner:
            previous = last.weights if last else None
            adoption = Adoption(by, winner.to_json(), previous, outcome.reason, evidence)
            change_log.write(store, adoption, clinician.name)
        remember(store, "refit", {"by": by, **asdict(outcome)})
    return outcome


def _contest(
    store: Store, atlas: Atlas, before: Weights, progress: Progress
) -> tuple[Outcome, Weights | None]:
    usable = atlas.rows_where(lambda case: case.malignancy != "uncertain" and case.fold != 0)
    held = np.array([is_held_out(atlas.cases[row].person) for row in usable], bool)
    fresh = np.array(
        [not atlas.was_trained_on(*atlas.cases[row].identities) for row in usable], bool
    )
    pool, fitting, unseen = usable[~held], usable[~held & fresh], usable[held & fresh]
    if reason := _too_few(atlas, fitting) or _too_few(atlas, unseen):
        return Outcome(None, reason), None
    own = unseen[np.array([atlas.cases[row].collection is None for row in unseen])]
    own_mix = atlas.mix_of(own)
    enough = own_mix.total() >= _ENOUGH_OWN and own_mix["melanoma"] >= _ENOUGH_OWN_MELANOMAS
    own_patients = enough and not _too_few(atlas, own)
    queries = candidates.balanced(atlas, own if own_patients else unseen, _MOST_HELD_OUT)

    pause = partial(give_way, store)
    prior = default(atlas.model, before.by)
    judgements = judged_pairs(
        store, atlas, prior.scales, pool, lambda p: not (is_held_out(p) or atlas.was_trained_on(p))
    )
    field = {
        "neighbourhood": candidates.neighbourhood(atlas, fitting, pool, prior, judgements, pause),
        **candidates.least_squares(atlas, fitting, prior, pause),
        "equal": candidates.equal(prior),
        "shipped": prior,
    }
    field = {"current": before} | {name: w for name, w in field.items() if w != before}
    trials = compare(atlas, queries, usable, field, progress, pause)
    winner, reason = choose(trials)
    outcome = Outcome(winner, reason, len(queries), own_patients, trials)
    return outcome, field[winner] if winner else None


def choose(trials: list[Trial]) -> tuple[str | None, str]:
    """Return the candidate to adopt, if any, and why. `trials[0]` is of the current weights."""
    clear = [trial for trial in trials[1:] if trial.gain > trial.noise]
    safe = [trial for trial in clear if trial.missed <= trials[0].missed]
    if not clear:
        return None, "no candidate beats the current weights by more than noise"
    if not safe:
        return None, "every better candidate misses more melanomas"
    best = max(safe, key=lambda trial: trial.gain)
    return best.name, f"{best.name} gains {best.gain:.3f}, against noise of {best.noise:.3f}"


def _too_few(atlas: Atlas, rows: Array) -> str | None:
    mix = atlas.mix_of(rows)
    if len({*atlas.people[rows]}) < _LEAST_PEOPLE:
        return (
            f"too few cases: it takes {_LEAST_PEOPLE} people to fit on and as many to test on, "
            "outside fold 0 and the network's training"
        )
    if sum(count >= _LEAST_OF_A_DIAGNOSIS for count in mix.values()) < 2:
        return "only one diagnosis has enough cases, and a fit needs two"
    return None


def compare(
    atlas: Atlas,
    queries: Array,
    pool: Array,
    field: dict[str, Weights],
    progress: Progress,
    pause: Pause,
) -> list[Trial]:
    """Search `pool` for each query under each set of weights, and measure gains over the first."""

    def ask(own: int) -> list[list[int]]:
        pause()
        signature, rows = atlas.index.signature(own), pool[atlas.people[pool] != atlas.people[own]]
        answers = (atlas.nearest(signature, each, rows) for each in field.values())
        return [[match.row for match in answer] for answer in answers]

    shown = np.array(each_in_parallel(ask, queries.tolist(), progress)).swapaxes(0, 1)
    diagnoses = atlas.diagnoses[queries]
    agrees = atlas.diagnoses[shown] == diagnoses[:, None]  # (weights, queries, ranks)
    ranks = np.arange(VOTERS, 0, -1)
    counts_for = candidates.importance(atlas, queries)[:, None] * ranks / ranks.sum()
    agreement = (agrees * counts_for).sum(axis=(1, 2))
    missed = (~agrees[:, diagnoses == "melanoma"].any(axis=2)).sum(axis=1)

    # People are the independent draws, and each sways the result as a query and as a neighbour.
    surprise = agrees.astype(float)
    for own in (diagnoses == diagnosis for diagnosis in {*diagnoses}):
        surprise[:, own] -= surprise[:, own].mean(axis=(1, 2), keepdims=True)
    people = np.unique(atlas.people, return_inverse=True)[1]
    sway = np.zeros((len(field), people.max() + 1))
    for each, terms, rows in zip(sway, surprise * counts_for, shown, strict=True):
        np.add.at(each, people[queries], terms.sum(axis=1))
        np.add.at(each, people[rows], terms)
    limit = NormalDist().inv_cdf(1 - _FALSE_ADOPTION / max(1, len(field) - 1))
    noise = limit * np.linalg.norm(sway - sway[0], axis=1)
    columns = (agreement, agreement - agreement[0], noise, missed)
    return [Trial(*row) for row in zip(field, *(c.tolist() for c in columns), strict=True)]
