"""What training asks of the network. A batch holds some lesions, and then each of them again."""

import torch
from torch import Tensor
from torch.nn import functional

_STEADINESS = 0.15  # what the gap between two pictures' scores counts for, beside the diagnosis
_TEMPERATURE = 0.2  # of the cosines among which a picture picks its twin
_SOFTNESS, _OVERCONFIDENCE = 2.0, 1.4  # the second is a teacher's, on cases that it never saw


def diagnosis_loss(scores: Tensor, targets: Tensor) -> Tensor:
    """Both pictures of a lesion must give its diagnosis, and agree with each other."""
    first, second = scores.chunk(2)
    wrong = functional.cross_entropy(scores, targets.repeat(2, 1))
    return wrong + _STEADINESS * functional.mse_loss(first, second)


def border_loss(logits: Tensor, masks: Tensor, trust: Tensor) -> Tensor:
    """Each cell's error, plus one less the Jaccard index. `trust` weighs each picture's mask."""
    found = logits.sigmoid()
    both, total = (found * masks).sum((1, 2, 3)), (found + masks).sum((1, 2, 3))
    wrong = functional.binary_cross_entropy_with_logits(logits, masks, reduction="none")
    each = wrong.mean((1, 2, 3)) + 1 - (both + 1) / (total - both + 1)
    return (each * trust).sum() / trust.sum().clamp(min=1)


def likeness_loss(projected: Tensor) -> Tensor:
    """Each picture must pick out its twin, so features keep a lesion's looks beside its class."""
    unit, places = (
        functional.normalize(projected),
        torch.arange(len(projected)).to(projected.device),
    )
    similarity = (unit @ unit.T / _TEMPERATURE).masked_fill(places == places[:, None], -1e4)
    return functional.cross_entropy(similarity, places.roll(len(projected) // 2))


def opinion_loss(scores: Tensor, taught: Tensor) -> Tensor:
    """The scores must be a teacher's. Both are softened, so that unlikely diagnoses count too."""
    own = (scores / _SOFTNESS).log_softmax(1)
    wanted = (taught / _OVERCONFIDENCE / _SOFTNESS).softmax(1)
    return functional.kl_div(own, wanted, reduction="batchmean") * _SOFTNESS**2


def imitation_loss(guesses: Tensor, taught: Tensor) -> Tensor:
    """Each row must point as a teacher's features do, less what all of those have in common."""
    return 1 - functional.cosine_similarity(guesses.float(), taught - taught.mean(0)).mean()
