"""Judging a small set by folds, so that the final model can learn from all of it."""

from collections.abc import Sequence

from sklearn.model_selection import GroupKFold

from keras_iris.data.copies import kin_groups
from keras_iris.data.subjects import FEWEST_SUBJECTS
from keras_iris.training.mixture import Part

FOLDS = 3
FOLD_STEP_SHARE, FOLD_BATCH_SHARE = 0.4, 0.5
"""Of the final model's. Most of the gain comes early, and the folds only have to show that there is one."""


def folds_of(part: Part, seed: int) -> Sequence[list[int]]:
    """For each fold, the places in the training split of the pictures that it sets aside. Kin stay together."""
    samples, pixels = part.split.train, {name: found.pixels for name, found in part.prints.items()}
    groups = kin_groups(samples, pixels, by_subject=True)
    if len(set(groups)) < FEWEST_SUBJECTS:
        groups = kin_groups(samples, pixels, by_subject=False)
    return [
        held.tolist() for _, held in GroupKFold(FOLDS, shuffle=True, random_state=seed).split(groups, groups=groups)
    ]
