"""Finding everything that is wrong with a set before time is spent on it."""

import os
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from keras_iris.data.images import read_image
from keras_iris.data.sample import Sample
from keras_iris.errors import InputError
from keras_iris.labels import Coverage, Labels


@dataclass(frozen=True)
class Problem:
    """Why a picture cannot be used. The reason names the label file where that is at fault."""

    file: Path
    reason: str

    @classmethod
    def from_error(cls, sample: Sample, error: InputError) -> "Problem":
        """The problem behind an error from `checked_load`."""
        return cls(sample.image, str(error).removeprefix(f"{sample.image}: "))


def checked_load(sample: Sample) -> tuple[NDArray, Labels]:
    """Load a sample, and raise InputError if it has any problem that `audit` would report."""
    try:
        image, labels = sample.load()
    except InputError as error:
        if sample.faults:  # Its picture was not tried, and may be bad as well.
            try:
                read_image(sample.image)
            except InputError as second:
                raise InputError(f"{second}; {'; '.join(sample.faults)}") from error
        raise
    maps = {"iris mask": labels.mask, "pupil": labels.pupil, "limbus": labels.limbus}
    reasons = [
        f"its {name} looks inverted: it covers the frame's edge; if black marks the region, "
        "set inverted = true in a description"
        for name, region in maps.items()
        if region is not None and _looks_inverted(region)
    ]
    if image.dtype.kind == "f" and not np.isfinite(image).all():
        reasons.append("has pixels that are not finite numbers")
    if reasons:
        raise InputError(f"{sample.image}: {'; '.join(reasons)}")
    return image, labels


def audit(samples: Iterable[Sample]) -> list[Problem]:
    """Read every picture and label once, and list those that cannot be used."""
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return [problem for problem in pool.map(_problem_of, samples) if problem]


def require_sound(samples: Iterable[Sample]) -> None:
    """Raise one InputError that lists every sample that cannot be used."""
    if problems := audit(samples):
        raise InputError(describe_problems(problems))


def describe_problems(problems: Sequence[Problem]) -> str:
    """A report with a line for each file."""
    if not problems:
        return "No problems were found."
    heading = "1 file has a problem:" if len(problems) == 1 else f"{len(problems)} files have problems:"
    return "\n".join([heading, *(f"  {problem.file}: {problem.reason}" for problem in problems)])


def _problem_of(sample: Sample) -> Problem | None:
    try:
        checked_load(sample)
    except InputError as error:
        return Problem.from_error(sample, error)
    return None


def _looks_inverted(region: Coverage) -> bool:
    """An iris may touch the frame, but being round it leaves most of the edge free."""
    edge = np.concatenate([region[0], region[-1], region[:, 0], region[:, -1]])
    return bool(np.mean(edge > 127) > 0.75)
