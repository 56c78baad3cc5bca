"""How each of the two networks is trained: what it is shown, and at which sizes."""

import math
from dataclasses import dataclass

CROP_SIDE, VIEW_SIZE = 224, (224, 160)  # pixels, in the last epochs and in the product
VIEW_PIXELS = math.prod(VIEW_SIZE)


@dataclass(frozen=True)
class Phase:
    """A part of a run. Small pictures come first, as they train faster."""

    until: float  # as a share of the run
    crop_side: int
    view_size: tuple[int, int] = VIEW_SIZE
    trust_in_own_borders: float = 0.0  # as targets, beside the given ones
    tangles: float = 0.0  # the share of harsh pictures that are crossed by a thick tangle of hair


@dataclass(frozen=True)
class Course:
    """The settings of one run."""

    phases: tuple[Phase, ...]
    whole_views: float  # the share of steps that show whole views and not crops
    # A network that learns its cases by heart files every one among its own kind, and a hard
    # melanoma then has only nevi to meet. So this much of each target is its earlier opinion.
    opinion: float
    first_is_gentle: bool = False  # of a lesion's two pictures, the first keeps all its detail
    favours_doubt: bool = False  # cases that the network is unsure of are drawn more often

    @property
    def teaches_borders(self) -> bool:
        return self.whole_views > 0


# The view network learns diagnoses too, so that the pattern network can start as a copy of it.
VIEW_COURSE = Course(
    (
        Phase(0.4, 160, (160, 128)),
        Phase(0.65, 192, (192, 160), 0.4),
        Phase(0.8, 192, (192, 160), 0.4, tangles=0.16),
        Phase(1.0, CROP_SIDE, VIEW_SIZE, 0.4, tangles=0.16),
    ),
    whole_views=0.28,
    opinion=0.4,
)
# When it is trained further, the pattern network no longer needs it, so it sees only whole views.
FURTHER_VIEW_COURSE = Course(
    (Phase(1.0, CROP_SIDE, VIEW_SIZE, 0.4, tangles=0.16),), whole_views=1.0, opinion=0.4
)
PATTERN_COURSE = Course(
    (Phase(0.6, 192, tangles=0.2), Phase(1.0, CROP_SIDE, tangles=0.3)),
    whole_views=0.0,
    opinion=0.2,
    first_is_gentle=True,
    favours_doubt=True,
)
