"""A trained model's thresholds, chosen on pictures that it was not trained on."""

import math
from dataclasses import replace

import keras

from keras_iris.runtime.feeding import as_logits
from keras_iris.runtime.network import KerasNetwork
from keras_iris.runtime.spec import Thresholds
from keras_iris.training.losses import maps_and_scores, mean_iou
from keras_iris.training.targets import Example

MASK_THRESHOLDS = (0.3, 0.4, 0.6, 0.7)
WORTHWHILE_GAIN = 0.002
"""A threshold must beat 0.5 by this much IoU, so that noise does not choose it."""


def fitted_thresholds(network: KerasNetwork, validation: Example, unseen: bool) -> Thresholds:
    """A mask that no label taught keeps its threshold. One without `unseen` pictures to choose on gets a half."""
    spec, labels = network.spec, keras.ops.convert_to_numpy(maps_and_scores(network.spec, validation[1])[0])
    if "mask" not in spec.outputs or labels[:, spec.outputs.index("mask")].max() <= 0:
        return spec.thresholds
    return replace(spec.thresholds, mask=_mask_threshold(network, validation) if unseen else 0.5)


def _mask_threshold(network: KerasNetwork, validation: Example) -> float:
    windows, target = validation
    logits = as_logits(network.model.predict(windows, verbose=0), network.spec)

    def merit(threshold: float) -> float:
        overlap = mean_iou(network.spec, target, logits - math.log(threshold / (1 - threshold)), only="mask")
        return overlap + WORTHWHILE_GAIN * (threshold == 0.5)

    return max((0.5, *MASK_THRESHOLDS), key=merit)
