"""Whether a quantised model has lost too much. One picture alone never fails it."""

from collections.abc import Sequence

import numpy as np

from keras_iris.evaluation.metrics import SUCCESS_IOU
from keras_iris.recipe import Gate
from keras_iris.runtime.model_file import ALL_OUTPUTS
from keras_iris.validation.comparison import Pair, paired


def failures(pairs: Sequence[Pair], gate: Gate) -> list[str]:
    """A sentence for each limit that is broken."""
    found = sum(pair.reference["found"] > 0 for pair in pairs)
    if found < 2:
        return [f"The float model finds an eye in {found} of {len(pairs)} images, which is too few to judge by."]
    reasons = []
    lost = sum(pair.lost for pair in pairs)
    if lost > max(gate.lost_share * found, 1):
        reasons.append(f"{lost} of {found} eyes are lost; the limit is {gate.lost_share:.1%}.")
    labelled = [region for region in ALL_OUTPUTS if any(f"{region}_iou" in pair.reference for pair in pairs)]
    for region in labelled:
        reasons += _region_failures(pairs, region, gate)
    if not labelled:
        agreement = np.sort([pair.agreement for pair in pairs if pair.agreement is not None])
        if np.median(agreement[1:]) < gate.median_agreement:
            reasons.append(
                f"Median mask agreement is {np.median(agreement):.3f}; the limit is {gate.median_agreement}."
            )
    return reasons


def _region_failures(pairs: Sequence[Pair], region: str, gate: Gate) -> list[str]:
    before, after = paired(pairs, f"{region}_iou")
    drops, reasons = np.sort(before - after), []
    if len(drops) > 1 and drops[:-1].mean() > gate.mean_iou_drop:
        reasons.append(f"Mean {region} IoU drops by {drops.mean():.4f}; the limit is {gate.mean_iou_drop}.")
    right = before >= SUCCESS_IOU
    harmed = int(np.count_nonzero(right & (before - after > gate.harm)))
    if harmed > max(gate.harmed_share * right.sum(), 1):
        reasons.append(
            f"{region.capitalize()} IoU drops by more than {gate.harm} in {harmed} of the {right.sum()} images that "
            f"float gets right; the limit is {gate.harmed_share:.1%}."
        )
    return reasons
