"""A quantised model beside its float parent, picture by picture, through the same Segmenter."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from keras_iris.boundary import Ellipse
from keras_iris.data.sample import Sample
from keras_iris.evaluation.metrics import iou
from keras_iris.evaluation.scoring import Scores, find_eyes, region_of, score
from keras_iris.labels import Labels
from keras_iris.parallel import read_ahead
from keras_iris.progress import Progress
from keras_iris.runtime import Eye, Segmenter
from keras_iris.runtime.network import Network

BOOTSTRAP_DRAWS = 2000


@dataclass(frozen=True)
class Pair:
    """One picture under both models."""

    sample: Sample
    reference: Scores
    candidate: Scores
    agreement: float | None
    """The IoU of the two masks, or None if neither model finds an eye."""
    shifts: dict[str, float]
    """The furthest that each outline moves, in pixels, by names such as "maps limbus"."""
    milliseconds: float

    @property
    def lost(self) -> bool:
        return self.reference["found"] > self.candidate["found"]


@dataclass(frozen=True)
class _Outcome:
    eyes: dict[str, list[Eye]]
    """By boundary method, the default first."""
    scores: Scores
    mask: NDArray[np.bool_]
    milliseconds: float


class _Remembering:
    """Both boundary methods ask about mostly the same windows."""

    def __init__(self, network: Network) -> None:
        self.network, self.spec = network, network.spec
        self._answers: dict[bytes, NDArray[np.float32]] = {}

    def __call__(self, window: NDArray[np.float32]) -> NDArray[np.float32]:
        key = window.tobytes()
        if key not in self._answers:
            self._answers[key] = self.network(window)
        return self._answers[key]


def compare(
    reference: Network, candidates: Sequence[Network], samples: Sequence[Sample], progress: Progress
) -> list[list[Pair]]:
    """For each candidate, a pair for each sample."""
    pairs: list[list[Pair]] = [[] for _ in candidates]
    loaded = read_ahead(lambda sample: sample.load(), samples)
    for sample, loading in progress.track("Comparing with float", loaded, len(samples)):
        image, labels = loading.result()
        first = _run(reference, image, labels, sample)
        for network, results in zip(candidates, pairs, strict=True):
            second = _run(network, image, labels, sample)
            agreement = iou(first.mask, second.mask) if first.scores["found"] or second.scores["found"] else None
            results.append(
                Pair(sample, first.scores, second.scores, agreement, _shifts(first, second), second.milliseconds)
            )
    return pairs


def summarise(pairs: Sequence[Pair]) -> dict[str, Any]:
    metrics = {}
    for name in dict.fromkeys(name for pair in pairs for name in pair.reference):
        before, after = paired(pairs, name)
        metrics[name] = {
            "float": float(before.mean()),
            "quantised": float(after.mean()),
            "difference": float((after - before).mean()),
            "interval": bootstrap_interval(after - before),
        }
    shifts = {name: [p.shifts[name] for p in pairs if name in p.shifts] for pair in pairs for name in pair.shifts}
    agreements = [pair.agreement for pair in pairs if pair.agreement is not None]
    return {
        "metrics": metrics,
        "mask_agreement": _quantiles(agreements, {"median": 50, "first_percentile": 1, "worst": 0}),
        "boundary_shift_px": {
            n: _quantiles(v, {"median": 50, "p99": 99, "worst": 100}) for n, v in sorted(shifts.items())
        },
        "only_float_finds": [pair.sample.name for pair in pairs if pair.lost],
        "only_quantised_finds": [p.sample.name for p in pairs if p.candidate["found"] > p.reference["found"]],
        "segment_ms": float(np.median([pair.milliseconds for pair in pairs])),
    }


def paired(pairs: Sequence[Pair], measure: str) -> NDArray[np.float64]:
    """Two rows: the float and the quantised model's values on each picture that has this measure."""
    return (
        np.array([(p.reference[measure], p.candidate[measure]) for p in pairs if measure in p.reference])
        .reshape(-1, 2)
        .T
    )


def bootstrap_interval(differences: NDArray[np.float64]) -> list[float]:
    """95% percentile interval of the mean, resampling pictures."""
    rng = np.random.default_rng(0)
    means = [differences[rng.integers(len(differences), size=len(differences))].mean() for _ in range(BOOTSTRAP_DRAWS)]
    return np.percentile(means, (2.5, 97.5)).tolist()


def outline_shift(first: Ellipse, second: Ellipse) -> float:
    """The widest gap between two outlines, along rays from the second one's centre."""
    x, y = first.outline(36).T
    return float(
        np.max(np.hypot(x - second.cx, y - second.cy) * np.abs(1 - 1 / np.maximum(second.distance(x, y), 1e-9)))
    )


def _run(network: Network, image: NDArray, labels: Labels, sample: Sample) -> _Outcome:
    network = _Remembering(network)
    default = Segmenter(network)
    began = time.perf_counter()
    eyes: dict[str, list[Eye]] = {default.boundary: find_eyes(default, image, labels)}
    milliseconds = 1000 * (time.perf_counter() - began)
    if default.boundary == "maps":
        eyes["scan-and-cluster"] = find_eyes(Segmenter(network, "scan-and-cluster"), image, labels)
    found = eyes[default.boundary]
    return _Outcome(eyes, score(found, labels, sample.point), region_of(found, "mask", image.shape), milliseconds)


def _shifts(first: _Outcome, second: _Outcome) -> dict[str, float]:
    shifts: dict[str, float] = {}
    for method in first.eyes.keys() & second.eyes.keys():
        for one, other in zip(first.eyes[method], second.eyes[method], strict=False):
            for part, before, after in (("pupil", one.pupil, other.pupil), ("limbus", one.limbus, other.limbus)):
                if before and after:
                    name = f"{method} {part}"
                    shifts[name] = max(shifts.get(name, 0.0), outline_shift(before, after))
    return shifts


def _quantiles(values: Sequence[float], percents: dict[str, int]) -> dict[str, float] | None:
    return {name: float(np.percentile(values, percent)) for name, percent in percents.items()} if values else None
