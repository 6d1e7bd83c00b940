"""Finding everything that is wrong with a set before time is spent on it."""

import hashlib
import os
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from keras_iris.data.images import read_image
from keras_iris.data.sample import Sample
from keras_iris.errors import InputError
from keras_iris.labels import Coverage, Labels
from keras_iris.runtime.spec import MAPS


@dataclass(frozen=True)
class Problem:
    """Why a picture cannot be used. The reason names the label file where that is at fault."""

    file: Path
    reason: str

    @classmethod
    def from_error(cls, sample: Sample, error: InputError) -> "Problem":
        """The problem behind an error from `checked_load`."""
        return cls(sample.image, str(error).removeprefix(f"{sample.image}: "))


class Fingerprint(NamedTuple):
    """Hashes of a picture's pixels and of its labels, whatever files they were read from."""

    pixels: str
    labels: str


def pixel_hash(*arrays: NDArray) -> str:
    digest = hashlib.sha256()
    for array in arrays:
        digest.update(repr(array.shape).encode())
        digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()[:16]


def fingerprint_of(image: NDArray, labels: Labels) -> Fingerprint:
    return Fingerprint(pixel_hash(image), pixel_hash(np.isin(MAPS, list(labels.maps)), *labels.maps.values()))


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
    maps = {
        "iris mask": labels.mask,
        "pupil": labels.pupil,
        "limbus": labels.limbus,
        "exposed iris": labels.exposed_iris,
    }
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
    """Read every picture and label once, and list those that cannot be used.

    Args:
        samples: the `samples` of a dataset.
    """
    return [outcome for outcome in _survey(samples) if isinstance(outcome, Problem)]


def fingerprints(samples: Sequence[Sample]) -> dict[str, Fingerprint]:
    """By each sample's name. If any cannot be used, one InputError lists them all."""
    outcomes = _survey(samples)
    if problems := [outcome for outcome in outcomes if isinstance(outcome, Problem)]:
        raise InputError(describe_problems(problems))
    return {s.name: outcome for s, outcome in zip(samples, outcomes, strict=True) if isinstance(outcome, Fingerprint)}


def describe_problems(problems: Sequence[Problem]) -> str:
    """A report with a line for each of `problems`, as `audit` gives them."""
    if not problems:
        return "No problems were found."
    lines = [f"{problem.file}: {problem.reason}" for problem in problems]
    return lines[0] if len(lines) == 1 else "\n  ".join([f"{len(lines)} files have problems:", *lines])


def _survey(samples: Iterable[Sample]) -> list[Fingerprint | Problem]:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(_examine, samples))


def _examine(sample: Sample) -> Fingerprint | Problem:
    try:
        image, labels = checked_load(sample)
    except InputError as error:
        return Problem.from_error(sample, error)
    return fingerprint_of(image, labels)


def _looks_inverted(region: Coverage) -> bool:
    """An iris may touch the frame, but being round it leaves most of the edge free."""
    edge = np.concatenate([region[0], region[-1], region[:, 0], region[:, -1]])
    return bool(np.mean(edge > 127) > 0.75)
