"""A comparison's figures, as report.json has them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from keras_iris.evaluation.intervals import mean_interval
from keras_iris.evaluation.recognition import can_be_matched, recognition
from keras_iris.matching import compare
from keras_iris.validation.comparison import Pair, gathered, paired

LOW = {"median": 50, "first_percentile": 1, "worst": 0}
HIGH = {"median": 50, "p99": 99, "worst": 100}


def summarise(pairs: Sequence[Pair]) -> dict[str, Any]:
    metrics: dict[str, dict[str, Any]] = {}
    for name in dict.fromkeys(name for pair in pairs for name in pair.reference):
        before, after = paired(pairs, name)
        subjects = [pair.case.subject for pair in pairs if name in pair.reference]
        interval, unit = mean_interval(after - before, subjects)
        means = {"float": before.mean(), "quantised": after.mean(), "difference": (after - before).mean()}
        metrics[name] = {key: float(mean) for key, mean in means.items()}
        metrics[name] |= {"images": len(before), "interval": interval, "resampled": unit}
    agreement = _quantiles([pair.agreement for pair in pairs], LOW)
    coded = {
        p.case.sample.name: compare(one, other).distance for p in pairs for one, other in [p.codes] if one and other
    }
    apart = {name: round(distance, 4) for name, distance in coded.items() if np.isfinite(distance)}
    return {
        "metrics": metrics,
        "agreement": agreement,
        "mask_agreement": agreement.get("mask"),
        "boundary_shift_px": dict(sorted(_quantiles([pair.pixel_shifts for pair in pairs], HIGH).items())),
        "changes": _quantiles([pair.changes for pair in pairs], HIGH),
        "code_distance": _quantiles([{"code": distance} for distance in apart.values()], HIGH).get("code"),
        "code_distances": apart,
        "recognition": _recognition([pair for pair in pairs if pair.case.unseen and pair.case.sample.identity]),
        "only_float_finds": [pair.case.sample.name for pair in pairs if pair.lost],
        "only_quantised_finds": [pair.case.sample.name for pair in pairs if pair.invented],
        "segment_ms": float(np.median([pair.milliseconds for pair in pairs])),
    }


def _recognition(pairs: Sequence[Pair]) -> dict[str, Any] | None:
    identities = [f"{pair.case.subject}/{pair.case.sample.identity}" for pair in pairs]
    if not can_be_matched(identities):
        return None
    sides = zip(("float", "quantised"), zip(*(pair.codes for pair in pairs), strict=True), strict=True)
    return {side: recognition(codes, identities).to_json() for side, codes in sides}


def _quantiles(tables: Sequence[dict[str, float]], percents: dict[str, int]) -> dict[str, dict[str, float]]:
    return {
        name: {key: float(np.percentile(values, percent)) for key, percent in percents.items()}
        for name, values in gathered(tables).items()
    }
