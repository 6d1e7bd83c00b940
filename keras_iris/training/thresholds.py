"""A trained model's thresholds, chosen on pictures that it was not trained on."""

import math
from dataclasses import replace

from keras_iris.runtime.feeding import as_logits
from keras_iris.runtime.network import KerasNetwork
from keras_iris.runtime.spec import Thresholds
from keras_iris.training.losses import mean_iou
from keras_iris.training.targets import Example

MASK_THRESHOLDS = (0.3, 0.4, 0.6, 0.7)
WORTHWHILE_GAIN = 0.002
"""A threshold must beat 0.5 by this much IoU, so that noise does not choose it."""


def fitted_thresholds(network: KerasNetwork, validation: Example | None) -> Thresholds:
    """Without such pictures the mask's is a half, as the starting model's was chosen for other weights and labels."""
    return replace(network.spec.thresholds, mask=_mask_threshold(network, validation) if validation else 0.5)


def _mask_threshold(network: KerasNetwork, validation: Example) -> float:
    if "mask" not in network.spec.outputs:
        return 0.5
    windows, target = validation
    logits = as_logits(network.model.predict(windows, verbose=0), network.spec)

    def merit(threshold: float) -> float:
        overlap = mean_iou(network.spec, target, logits - math.log(threshold / (1 - threshold)), only="mask")
        return overlap + WORTHWHILE_GAIN * (threshold == 0.5)

    return max((0.5, *MASK_THRESHOLDS), key=merit)
