"""Cross-entropy plus Dice on the maps (KartalOI, section 4.1), and cross-entropy on the scores, where each is known."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from keras import ops
from numpy.typing import NDArray

from keras_iris.runtime.feeding import as_logits
from keras_iris.runtime.spec import TURNS, ModelSpec

Tensor = Any
LARGEST_LOGIT = 9.0
"""Beyond this a logit says nothing more, and only coarsens int8's steps at the edges."""
SCORE_WEIGHTS = {"open": 0.15, "shut": 0.08, "openness": 0.06, "pupil_seen": 0.12, "quality": 0.2}
SCORE_WEIGHTS |= dict.fromkeys(TURNS, 0.025)
FALSE_EYE_COST = 8.0
"""Times the cost of a missed eye. A search asks about far more things than eyes, and training shows fewer."""
QUALITY_MAPS = ("exposed_iris", "limbus")
"""`quality` learns to foretell the mean IoU of these."""
LEAST_PUPIL_IOU = 0.6
"""`pupil_seen` learns to say no where the network's own pupil is worse than this."""


def segmentation_loss(spec: ModelSpec) -> Callable[[Tensor, Tensor], Tensor]:
    """A Keras loss that passes over targets of -1.

    Args:
        spec: the model's, which names its outputs.
    """

    def loss(target: Tensor, logits: Tensor) -> Tensor:
        (truth, wanted), (maps, scores) = (
            maps_and_scores(spec, target),
            maps_and_scores(spec, as_logits(logits, spec, ops)),
        )
        known = ops.cast(truth >= 0, "float32")
        truth = known * truth
        probability = known * ops.sigmoid(maps)
        # Dice with squares in its denominator is least where the probability equals a soft label.
        both = ops.sum(probability * truth, axis=2)
        squares = ops.sum(ops.square(probability) + ops.square(truth), axis=2)
        dice = (squares - 2 * both) / (squares + 8.0)
        total = ops.mean(2 * ops.mean(cross_entropy(truth, maps, known), axis=2) + dice, axis=1)
        if not spec.scores:
            return total
        # Of two crisp regions, this is the IoU.
        overlaps = ops.stop_gradient(both / (squares - both + 1e-3))
        wanted = _as_earned(spec, wanted, overlaps, ops.max(known, axis=2))
        no_eye = ops.cast(ops.equal(wanted, 0), "float32") * _row(name == "open" for name in spec.scores)
        errors = cross_entropy(wanted, scores, ops.cast(wanted >= 0, "float32") + (FALSE_EYE_COST - 1) * no_eye)
        return total + ops.sum(errors * _row(SCORE_WEIGHTS[name] for name in spec.scores), axis=1)

    return loss


def iou_metric(spec: ModelSpec) -> Callable[[Tensor, Tensor], Tensor]:
    """A Keras metric: the IoU of all the labelled maps of a batch together.

    Args:
        spec: the model's, which names its outputs.
    """

    def iou(target: Tensor, output: Tensor) -> Tensor:
        both, either = _overlaps(spec, target, as_logits(output, spec, ops))
        return (ops.sum(both) + 1e-6) / (ops.sum(either) + 1e-6)

    return iou


def mean_iou(spec: ModelSpec, target: NDArray[np.float32], logits: NDArray[np.float32], only: str = "") -> float:
    """Over every labelled map, or `only` the one, that is not empty in both the label and the prediction."""
    chosen = [spec.outputs.index(only)] if only else slice(None)
    both, either = (ops.convert_to_numpy(counts)[:, chosen] for counts in _overlaps(spec, target, logits))
    return float(np.mean(both[either > 0] / either[either > 0])) if either.any() else 1.0


def _overlaps(spec: ModelSpec, target: Tensor, logits: Tensor) -> tuple[Tensor, Tensor]:
    truth, maps = (maps_and_scores(spec, values)[0] for values in (target, logits))
    labelled, found = ops.cast(truth > 0.5, "float32"), ops.cast(ops.logical_and(maps > 0, truth >= 0), "float32")
    return ops.sum(labelled * found, axis=2), ops.sum(ops.maximum(labelled, found), axis=2)


def maps_and_scores(spec: ModelSpec, values: Tensor) -> tuple[Tensor, Tensor]:
    """The maps as (batch, map, cell), whose sums are then contiguous and several times faster, and the scores."""
    count = int(np.prod(values.shape[1:]))
    maps, scores = ops.split(ops.reshape(values, (-1, count)), [count - len(spec.scores)], axis=1)
    depth = len(spec.outputs)
    return ops.transpose(ops.reshape(maps, (-1, maps.shape[1] // depth, depth)), (0, 2, 1)), scores


def cross_entropy(truth: Tensor, logits: Tensor, known: Tensor) -> Tensor:
    excess = 0.001 * ops.square(ops.relu(ops.abs(logits) - LARGEST_LOGIT))
    return known * (ops.softplus(logits) - truth * logits) + excess


def _row(values: Iterable[float]) -> Tensor:
    return ops.convert_to_tensor(np.fromiter(values, np.float32))


def _as_earned(spec: ModelSpec, wanted: Tensor, overlaps: Tensor, labelled: Tensor) -> Tensor:
    """Two scores judge the network's own maps, so their targets are known only now."""
    scores = dict(zip(spec.scores, ops.unstack(wanted, axis=1), strict=True))
    judged = labelled * _row(name in QUALITY_MAPS for name in spec.outputs)
    count = ops.sum(judged, axis=1)
    earned = ops.sum(judged * overlaps, axis=1) / ops.maximum(count, 1)
    scores["quality"] = ops.where(ops.logical_and(scores["quality"] > 0, count > 0), earned, -1.0)
    if "pupil" in spec.outputs:
        misplaced = overlaps[:, spec.outputs.index("pupil")] < LEAST_PUPIL_IOU
        scores["pupil_seen"] = ops.where(
            ops.logical_and(scores["pupil_seen"] > 0, misplaced), 0.0, scores["pupil_seen"]
        )
    return ops.stack(list(scores.values()), axis=1)
