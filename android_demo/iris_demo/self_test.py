"""Runs the shipped model on the bundled pictures, and compares with what the desktop found."""

import json
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from iris_demo.analysis import Analyser, Analysis
from keras_iris import Ellipse
from keras_iris.runtime.model_file import DEFAULT_MODEL, model_path, sha256
from keras_iris.runtime.network import Network

SAMPLES = Path(__file__).parent / "samples"
EXPECTED = SAMPLES / "expected.json"
MODEL = model_path(DEFAULT_MODEL)
SAMPLE_NAMES = ("open", "dark", "dilated", "closed")
# Each processor's fast kernels round in their own way, which can also move the close window.
MOST_GAP = 1.5
MOST_CONFIDENCE_CHANGE = 0.02
MOST_MASK_CHANGE = 0.03

Found = dict[str, Any]
"""As `Analysis.to_json` gives it."""


@dataclass(frozen=True)
class Verdict:
    passed: bool
    report: str


def has_results_for(model: Path) -> bool:
    return json.loads(EXPECTED.read_text())["model_sha256"] == sha256(model)


def desktop_results(network: Network, model: Path, read: Callable[[Path], NDArray]) -> dict[str, Any]:
    """What expected.json holds."""
    cases = {case: analysis.to_json() for case, analysis in analyse_samples(network, read)}
    return {"model_sha256": sha256(model), "cases": cases}


def run(open_network: Callable[[Path], Network], read: Callable[[Path], NDArray], model: Path | None = None) -> Verdict:
    """On the shipped model, unless another is named. The stored results say nothing about any but their own."""
    model, stored = model or MODEL, json.loads(EXPECTED.read_text())
    if not has_results_for(model):
        return Verdict(False, f"FAIL: the stored results are not from this {model.name}. Run store_expected.py.")
    passed, lines = True, []
    for case, analysis in analyse_samples(open_network(model), read):
        agrees, difference = compare(analysis.to_json(), stored["cases"][case])
        passed &= agrees
        lines.append(f"{'pass' if agrees else 'FAIL'} {case}: {difference}\n  {analysis.describe_times()}")
    summary = f"{'PASS' if passed else 'FAIL'}: {model.name} here, against the desktop's results"
    return Verdict(passed, "\n".join([summary, *lines]))


def analyse_samples(network: Network, read: Callable[[Path], NDArray]) -> Iterator[tuple[str, Analysis]]:
    for name in SAMPLE_NAMES:
        picture = read(SAMPLES / f"{name}.png")
        for boundary in network.spec.boundaries:
            yield f"{name}, {boundary}", Analyser(network, boundary).still(picture)


def compare(found: Found, expected: Found) -> tuple[bool, str]:
    """Whether they agree, and how far apart they are in words."""
    if len(found["eyes"]) != len(expected["eyes"]):
        return False, f"{len(found['eyes'])} eyes, but the desktop found {len(expected['eyes'])}"
    if not found["eyes"]:
        return True, "no eye"
    gap = boundary_gap(found, expected)
    pairs = zip(found["eyes"], expected["eyes"], strict=True)
    confidence = max(abs(ours["confidence"] - theirs["confidence"]) for ours, theirs in pairs)
    mask = abs(found["mask_pixels"] - expected["mask_pixels"]) / max(expected["mask_pixels"], 1)
    agrees = gap <= MOST_GAP and confidence <= MOST_CONFIDENCE_CHANGE and mask <= MOST_MASK_CHANGE
    return agrees, f"boundaries off by {gap:.2f} px, confidence by {confidence:.3f}, mask area by {mask:.1%}"


def boundary_gap(found: Found, expected: Found) -> float:
    """The most pixels by which any outline strays from its counterpart; infinite if it has none."""
    if len(found["eyes"]) != len(expected["eyes"]):
        return math.inf
    gaps = [0.0]
    for ours, theirs in zip(found["eyes"], expected["eyes"], strict=True):
        for part in ("limbus", "pupil"):
            if ours[part] and theirs[part]:
                gaps.append(Ellipse(**ours[part]).gap(Ellipse(**theirs[part])))
            elif ours[part] or theirs[part]:
                return math.inf
    return float(np.max(gaps))
