"""How well iris codes tell a set's eyes apart. A picture without a code counts as a failed match."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from keras_iris import matching
from keras_iris.errors import InputError
from keras_iris.files import written_whole
from keras_iris.runtime import Eye

LEVELS = np.linspace(0, 1, 2001)
FALSE_MATCH_RATES = (0.01, 0.001, 0.0001)
BLOCK = 256


@dataclass(frozen=True, eq=False)
class Recognition:
    """Over all pairs of pictures: how many true pairs and how many impostor pairs lie at or just under each level."""

    true_counts: NDArray[np.int64]
    impostor_counts: NDArray[np.int64]
    failed_pairs: int
    """True pairs with no distance. Impostor pairs with none are left out, as they would flatter the false matches."""
    failed_pictures: int

    @property
    def false_matches(self) -> NDArray[np.float64]:
        return self.impostor_counts.cumsum() / max(int(self.impostor_counts.sum()), 1)

    @property
    def false_non_matches(self) -> NDArray[np.float64]:
        return 1 - self.true_counts.cumsum() / (self.true_counts.sum() + self.failed_pairs)

    def to_json(self) -> dict[str, Any]:
        """A rate that there are too few impostor pairs to measure is None."""
        false, missed, impostors = self.false_matches, self.false_non_matches, int(self.impostor_counts.sum())
        default = int(LEVELS.searchsorted(matching.THRESHOLD - 1e-9))
        return {
            "true_pairs": int(self.true_counts.sum()) + self.failed_pairs,
            "impostor_pairs": impostors,
            "failed_pictures": self.failed_pictures,
            "equal_error_rate": float(np.maximum(false, missed).min()),
            "d_prime": self._d_prime(),
            "false_non_match_rate_at": {
                str(rate): float(missed[false <= rate].min(initial=1)) if impostors * rate >= 1 else None
                for rate in FALSE_MATCH_RATES
            },
            "at_threshold": {"false_match_rate": float(false[default]), "false_non_match_rate": float(missed[default])},
        }

    def draw_curve(self, path: Path) -> None:
        """The detection error trade-off."""
        from matplotlib.figure import Figure

        figure = Figure(figsize=(5, 4.5), layout="constrained")
        axes = figure.subplots()
        axes.loglog(self.false_matches.clip(1e-6), self.false_non_matches.clip(1e-4))
        axes.set(xlabel="false match rate", ylabel="false non-match rate", xlim=(1e-6, 1), ylim=(1e-4, 1), title="DET")
        axes.grid(alpha=0.3)
        with written_whole(path) as partial:
            figure.savefig(partial, dpi=100)

    def _d_prime(self) -> float | None:
        if not (self.true_counts.any() and self.impostor_counts.any()):
            return None
        sides = (self.true_counts, self.impostor_counts)
        means = [np.average(LEVELS, weights=counts) for counts in sides]
        variance = np.mean([np.average((LEVELS - m) ** 2, weights=c) for m, c in zip(means, sides, strict=True)])
        return float((means[1] - means[0]) / np.sqrt(variance)) if variance else None


def code_of(image: NDArray, eyes: Sequence[Eye]) -> matching.Code | None:
    """Of the most confident eye, if it can have one."""
    try:
        return matching.encode(image, max(eyes, key=lambda eye: eye.confidence)) if eyes else None
    except InputError:
        return None


def can_be_matched(identities: Sequence[str | None]) -> bool:
    """Whether there are both true pairs and impostor pairs."""
    known = [identity for identity in identities if identity is not None]
    return 1 < len(set(known)) < len(known)


def recognition(codes: Sequence[matching.Code | None], identities: Sequence[str]) -> Recognition:
    eyes = np.unique(identities, return_inverse=True)[1]
    usable, coded = [code for code in codes if code], eyes[[code is not None for code in codes]]
    counts = np.zeros((2, len(LEVELS)), np.int64)
    for start in range(0, len(usable), BLOCK):
        block = matching.distances(usable[start : start + BLOCK], usable[start:])
        rows, columns = np.nonzero(np.triu(np.isfinite(block), 1))
        is_impostor = coded[start + rows] != coded[start + columns]
        np.add.at(counts, (is_impostor.view(np.uint8), LEVELS[:-1].searchsorted(block[rows, columns])), 1)
    sizes = np.bincount(eyes)
    return Recognition(
        counts[0], counts[1], int((sizes * (sizes - 1) // 2).sum() - counts[0].sum()), len(codes) - len(usable)
    )
