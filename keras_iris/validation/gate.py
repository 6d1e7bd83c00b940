"""Whether a converted model has lost too much. One picture alone never fails it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from keras_iris.evaluation.metrics import SUCCESS_IOU
from keras_iris.recipe import Gate
from keras_iris.runtime.spec import MAPS
from keras_iris.validation.comparison import Pair, gathered, paired
from keras_iris.validation.evidence import FEWEST_PICTURES

Outcome = Literal["passed", "failed", "too few to judge"]
FEWEST_EYES = FEWEST_PICTURES // 2
STRAY_SHIFT, STRAY_CHANGE = 0.15, 0.1
"""An output has strayed if an outline moves this many limbus radii, or a number from 0 to 1 changes by this much."""


@dataclass(frozen=True)
class Judgement:
    """The gate's word on one converted model: its `outcome`, and unless it passed, a sentence for each of `reasons`."""

    outcome: Outcome
    reasons: tuple[str, ...] = ()


@dataclass(frozen=True)
class Verdict:
    """What `export`, `validate` and `pipeline` found.

    Attributes:
        models: the judgement of each converted model, by its file's name.
        figures: all that report.json holds.
    """

    models: dict[str, Judgement]
    figures: dict[str, Any]

    @property
    def outcome(self) -> Outcome:
        """The worst of the models' outcomes."""
        outcomes = {model.outcome for model in self.models.values()}
        return "failed" if "failed" in outcomes else "passed" if outcomes == {"passed"} else "too few to judge"

    @property
    def passed(self) -> bool:
        """Whether every model passed. "Too few to judge" is not a pass."""
        return self.outcome == "passed"

    @property
    def reasons(self) -> list[str]:
        """A sentence for each limit that a model broke, after its file's name."""
        return [f"{name}: {reason}" for name, model in self.models.items() for reason in model.reasons]


def judge_pairs(pairs: Sequence[Pair], gate: Gate) -> Judgement:
    found = sum(pair.reference["found"] > 0 for pair in pairs)
    if len(pairs) < FEWEST_PICTURES or found < FEWEST_EYES:
        reason = (
            f"There are {len(pairs)} different pictures, and the float model finds an eye in {found}. That is too few "
            f"to judge by: it takes {FEWEST_PICTURES} and {FEWEST_EYES}. Name more with --also; they need no labels."
        )
        return Judgement("too few to judge", (reason,))
    reasons = (*_eye_failures(pairs, found, gate), *_agreement_failures(pairs, gate), *_label_failures(pairs, gate))
    return Judgement("failed" if reasons else "passed", reasons)


def _eye_failures(pairs: Sequence[Pair], found: int, gate: Gate) -> Iterator[str]:
    for what, count in (("lost", sum(p.lost for p in pairs)), ("invented", sum(p.invented for p in pairs))):
        if _too_many(count, found, gate.lost_share):
            yield f"Eyes are {what} in {count} pictures, for {found} with an eye; the limit is {gate.lost_share:.1%}."


def _agreement_failures(pairs: Sequence[Pair], gate: Gate) -> Iterator[str]:
    """Every output is held to float's, labelled or not: in the usual picture, and in all but a few."""

    def strays(name: str, how: str, strayed: NDArray[np.bool_]) -> Iterator[str]:
        if _too_many(count := int(strayed.sum()), len(strayed), gate.strayed_share):
            yield f"The {name} {how} in {count} of {len(strayed)} pictures; the limit is {gate.strayed_share:.1%}."

    for name, overlaps in gathered([pair.agreement for pair in pairs]).items():
        if len(overlaps) > 1 and np.median(np.sort(overlaps)[1:]) < gate.median_agreement:
            yield f"Median {name} agreement is {np.median(overlaps):.3f}; the limit is {gate.median_agreement}."
        yield from strays(name, f"has an IoU under {SUCCESS_IOU} with float's", overlaps < SUCCESS_IOU)
    for name, shifts in gathered([pair.shifts for pair in pairs]).items():
        if len(shifts) > 1 and np.median(np.sort(shifts)[:-1]) > gate.median_shift:
            yield f"Median {name} shift is {np.median(shifts):.3f} limbus radii; the limit is {gate.median_shift}."
        yield from strays(name, f"moves by over {STRAY_SHIFT} limbus radii", shifts > STRAY_SHIFT)
    for name, changes in gathered([pair.changes for pair in pairs]).items():
        yield from strays(name, f"changes by over {STRAY_CHANGE}", changes > STRAY_CHANGE)


def _label_failures(pairs: Sequence[Pair], gate: Gate) -> Iterator[str]:
    """A measure counts only if enough unseen pictures have it."""
    before, after = paired(pairs, "hit")
    if len(before) >= FEWEST_PICTURES and _too_many(int(before.sum() - after.sum()), len(before), gate.lost_share):
        yield f"Hits fall from {before.mean():.1%} to {after.mean():.1%}; the limit is {gate.lost_share:.1%}."
    for region in MAPS:
        before, after = paired(pairs, f"{region}_iou")
        if len(before) < FEWEST_PICTURES:
            continue
        drops, right = before - after, before >= SUCCESS_IOU
        if np.sort(drops)[:-1].mean() > gate.mean_iou_drop:
            yield f"Mean {region} IoU drops by {drops.mean():.4f}; the limit is {gate.mean_iou_drop}."
        if _too_many(harmed := int(np.count_nonzero(right & (drops > gate.harm))), right.sum(), gate.harmed_share):
            yield (
                f"The {region} IoU drops by more than {gate.harm} in {harmed} of the {right.sum()} pictures that "
                f"float gets right; the limit is {gate.harmed_share:.1%}."
            )


def _too_many(count: int, total: int, share: float) -> bool:
    return count > max(share * total, 1)
