"""A converted model beside its float parent, picture by picture, through the same Segmenter."""

import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from keras_iris.data.sample import Point
from keras_iris.evaluation.metrics import iou
from keras_iris.evaluation.recognition import code_of
from keras_iris.evaluation.scoring import Scores, score, scored_eyes
from keras_iris.labels import Labels
from keras_iris.matching import Code
from keras_iris.parallel import read_ahead
from keras_iris.progress import Progress
from keras_iris.runtime import Eye
from keras_iris.runtime.eye import union
from keras_iris.runtime.search import same_eye
from keras_iris.runtime.spec import OUTLINES
from keras_iris.validation.evidence import Case
from keras_iris.validation.finders import Finder

NUMBERS = ("confidence", "openness")


@dataclass(frozen=True)
class Pair:
    """One picture under both models. The last four compare the eyes that both find."""

    case: Case
    reference: Scores
    candidate: Scores
    """Against the labels, if they count. Otherwise only "found"."""
    lost: bool = False
    invented: bool = False
    milliseconds: float = 0.0
    codes: tuple[Code | None, Code | None] = (None, None)
    agreement: dict[str, float] = field(default_factory=dict)
    """The IoU of each region that either gives."""
    shifts: dict[str, float] = field(default_factory=dict)
    """The furthest that each outline moves, in limbus radii."""
    pixel_shifts: dict[str, float] = field(default_factory=dict)
    """The same in pixels and under each boundary method, by names such as "maps limbus"."""
    changes: dict[str, float] = field(default_factory=dict)
    """In each of NUMBERS."""

    @property
    def worst_agreement(self) -> float | None:
        """None if neither model finds an eye."""
        return 0.0 if self.lost or self.invented else min(self.agreement.values(), default=None)


@dataclass(frozen=True)
class _Outcome:
    eyes: dict[str, list[Eye]]
    """By boundary method, the default first."""
    regions: tuple[str, ...]
    scores: Scores
    milliseconds: float
    code: Code | None


def compare(finders: Sequence[tuple[Finder, Finder]], cases: Sequence[Case], progress: Progress) -> list[list[Pair]]:
    """For each float and converted finder, a pair for each case."""
    pairs: list[list[Pair]] = [[] for _ in finders]
    loaded = read_ahead(lambda case: case.sample.load(), cases)
    for case, loading in progress.track("Comparing with float", loaded, len(cases)):
        image, labels = loading.result()
        truth = (labels, case.sample.point) if case.unseen else (Labels(), None)
        outcomes = {finder: _run(finder, image, *truth) for finder in dict.fromkeys(chain(*finders))}
        for (reference, candidate), results in zip(finders, pairs, strict=True):
            results.append(_pair(case, outcomes[reference], outcomes[candidate], image.shape))
    return pairs


def paired(pairs: Sequence[Pair], measure: str) -> NDArray[np.float64]:
    """Two rows: the float and the converted model's values on each picture that has this measure."""
    values = [(p.reference[measure], p.candidate.get(measure, 0.0)) for p in pairs if measure in p.reference]
    return np.array(values).reshape(-1, 2).T


def gathered(tables: Sequence[dict[str, float]]) -> dict[str, NDArray[np.float64]]:
    """All the values under each name."""
    values = defaultdict(list)
    for table in tables:
        for name, value in table.items():
            values[name].append(value)
    return {name: np.array(column) for name, column in values.items()}


def _run(finder: Finder, image: NDArray, labels: Labels, point: Point | None) -> _Outcome:
    began, findings = time.perf_counter(), finder(image)
    default, found = next(findings)
    milliseconds = 1000 * (time.perf_counter() - began)  # The other methods reuse its passes.
    eyes = {default: found, **dict(findings)}
    scores = score(scored_eyes(found, labels), labels, point, finder.regions)
    # Of two eyes, the left-most, as the more confident one may differ between the models.
    return _Outcome(eyes, finder.regions, scores, milliseconds, code_of(image, found[:1]))


def _pair(case: Case, first: _Outcome, second: _Outcome, shape: tuple[int, ...]) -> Pair:
    before, after = (next(iter(outcome.eyes.values())) for outcome in (first, second))
    twins = _twins(before, after)
    pair = Pair(
        case,
        first.scores,
        second.scores,
        len(twins) < len(before),
        len(twins) < len(after),
        second.milliseconds,
        (first.code, second.code),
    )
    for name in first.regions if twins else ():
        one, other = (union(eyes, name, shape) for eyes in zip(*twins, strict=True))
        if one.any() or other.any():
            pair.agreement[name] = iou(one, other)
    for ours, theirs in twins:
        _keep_largest(pair.shifts, {part: px / ours.site.a for part, px in _shifts(ours, theirs).items()})
        numbers = {name: (getattr(ours, name), getattr(theirs, name) or 0.0) for name in NUMBERS}
        _keep_largest(pair.changes, {name: abs(a - b) for name, (a, b) in numbers.items() if a is not None})
    for method in first.eyes.keys() & second.eyes.keys():
        for twin in _twins(first.eyes[method], second.eyes[method]):
            _keep_largest(pair.pixel_shifts, {f"{method} {part}": px for part, px in _shifts(*twin).items()})
    return pair


def _twins(before: list[Eye], after: list[Eye]) -> list[tuple[Eye, Eye]]:
    return [(one, other) for one in before for other in after if same_eye(other.site, one.site)]


def _shifts(one: Eye, other: Eye) -> dict[str, float]:
    outlines = {part: (getattr(one, part), getattr(other, part)) for part in OUTLINES}
    return {part: before.gap(after) for part, (before, after) in outlines.items() if before and after}


def _keep_largest(table: dict[str, float], values: dict[str, float]) -> None:
    table.update({name: max(value, table.get(name, 0.0)) for name, value in values.items()})
