import numpy as np
import pytest

from keras_iris.runtime.spec import ModelSpec
from keras_iris.training.holding import holding_loss

SPEC = ModelSpec("any", 4, ("mask", "pupil", "exposed_iris"))
CHOICES = np.linspace(-6, 6, 25, dtype=np.float32)


def best_logit(channel, mask_label, start):
    """The one of least loss for this map, where only the mask is labelled and the starting model says `start`."""
    target = np.broadcast_to(np.float32([mask_label, -1, -1]), (len(CHOICES), 4, 4, 3))
    both = np.full((len(CHOICES), 2, 4, 4, 3), start, np.float32)
    both[:, 0, ..., channel] = CHOICES[:, None, None]
    return CHOICES[np.argmin(holding_loss(SPEC)(target, both))]


@pytest.mark.parametrize("start", [-2.5, 1.5])
def test_what_has_no_label_keeps_to_the_starting_model_and_what_has_one_does_not(start):
    assert [best_logit(channel, 0, start) for channel in range(3)] == [-6, start, start]


def test_the_other_regions_make_room_for_a_labelled_mask():
    assert (best_logit(1, 1, start=2), best_logit(2, 1, start=-2)) == (-6, 6)
