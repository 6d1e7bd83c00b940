from types import SimpleNamespace

import numpy as np
import pytest

from keras_iris.runtime.spec import ModelSpec, Thresholds
from keras_iris.training.targets import UNKNOWN
from keras_iris.training.thresholds import fitted_thresholds


@pytest.mark.parametrize(
    ("labelled", "unseen", "threshold"),
    [(True, True, 0.7), (True, False, 0.5), (False, True, 0.4), (False, False, 0.4)],
)
def test_the_masks_threshold_follows_only_mask_labels(labelled, unseen, threshold):
    ramp = np.linspace(0.01, 0.99, 64).reshape(1, 8, 8, 1).repeat(2, axis=3)
    target = (ramp > 0.7).astype(np.float32)
    if not labelled:
        target[..., 0] = UNKNOWN
    model = SimpleNamespace(predict=lambda *_, **__: np.log(ramp / (1 - ramp)).astype(np.float32))
    spec = ModelSpec("any", 8, ("mask", "pupil"), thresholds=Thresholds(mask=0.4))
    assert fitted_thresholds(SimpleNamespace(model=model, spec=spec), (None, target), unseen).mask == threshold
