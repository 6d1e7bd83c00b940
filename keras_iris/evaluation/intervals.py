"""How sure a mean difference is."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.stats import bootstrap

BOOTSTRAP_DRAWS, FEWEST_RESAMPLED_SUBJECTS = 2000, 5


def mean_interval(differences: NDArray[np.float64], subjects: Sequence[str | None]) -> tuple[Any, str]:
    """The mean's 95% bootstrap interval, or None for a single picture, and what was resampled.

    One person's pictures go right or wrong together, so subjects are resampled where enough are known.
    """
    by_subject = len(set(subjects) - {None}) >= FEWEST_RESAMPLED_SUBJECTS
    names = [f"subject {name}" if by_subject and name else str(index) for index, name in enumerate(subjects)]
    groups = np.unique(names, return_inverse=True)[1]
    if len(differences) < 2:
        return None, "pictures"
    result = bootstrap(
        (np.bincount(groups, differences), np.bincount(groups)),
        lambda sums, counts, axis: sums.sum(axis) / counts.sum(axis),
        paired=True,
        n_resamples=BOOTSTRAP_DRAWS,
        batch=200,
        method="percentile",
        rng=0,
    )
    return [float(end) for end in result.confidence_interval], "subjects" if by_subject else "pictures"
