"""Train, validation and test sides that share no subject, and no copy of a picture."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sklearn.model_selection import GroupShuffleSplit

from keras_iris.data.audit import Fingerprint, fingerprints
from keras_iris.data.copies import kin_groups
from keras_iris.data.dataset import Dataset
from keras_iris.data.sample import Sample, Side
from keras_iris.data.subjects import FEWEST_SUBJECTS
from keras_iris.errors import InputError

SIDES: tuple[Side, ...] = ("train", "validation", "test")
HELD_OUT_SHARE = 0.1
_DRAWS = 32


@dataclass(frozen=True)
class Split:
    """The three sides of a set."""

    train: tuple[Sample, ...]
    validation: tuple[Sample, ...]
    test: tuple[Sample, ...]
    notes: tuple[str, ...] = ()
    """Sentences on how it was made."""

    def names(self) -> dict[str, list[str]]:
        """The samples' names on each side, ready for JSON and for `restore_split`."""
        return {side: [sample.name for sample in getattr(self, side)] for side in SIDES}


def split_dataset(dataset: Dataset, seed: int = 0, prints: Mapping[str, Fingerprint] | None = None) -> Split:
    """Split 80:10:10 by subject. Sides that the set has are kept, and those it lacks are carved from its train side.

    Args:
        dataset: as `open_dataset` gives it.
        seed: decides who is set aside.
        prints: the samples' fingerprints, if they are at hand. Otherwise every picture is read, to find copies.
    """
    pixels = {name: found.pixels for name, found in (prints or fingerprints(dataset.samples)).items()}
    sides, notes = _own_sides(dataset, pixels)
    if own := [side for side in SIDES[1:] if sides[side]]:
        notes.append(f"The set's own {' and '.join(own)} images are kept as such.")
    if lacking := [side for side in SIDES[1:] if not sides[side]]:
        groups, note = _choose_groups(sides["train"], pixels, lacking, dataset.subjects_guessed)
        if (count := len(set(groups.values()))) <= len(lacking):
            raise InputError(
                f"{dataset.name}: has {count} different images for training, and needs at least "
                f"{len(lacking) + 1} to set some aside for {' and '.join(lacking)}"
            )
        notes.append(note)
        group_count, wanted = max(1, round(HELD_OUT_SHARE * count)), HELD_OUT_SHARE * len(sides["train"])
        for side in lacking:
            sides["train"], sides[side] = _carve(sides["train"], groups, group_count, wanted, seed)
    if own and (shared := _subjects_on_two_sides(sides, own)):
        notes.append(
            f"The set's own split has {len(shared)} subjects on two sides, such as {shared[0]}, "
            "so scores may be better than on new people."
        )
    return Split(tuple(sides["train"]), tuple(sides["validation"]), tuple(sides["test"]), tuple(notes))


def restore_split(dataset: Dataset, names: Mapping[str, Sequence[str]]) -> Split:
    """Rebuild a split from `Split.names()`. Images that joined the set since are on no side."""
    by_name = {sample.name: sample for sample in dataset.samples}
    stored = [name for side in SIDES for name in names[side]]
    if gone := [name for name in stored if name not in by_name]:
        raise InputError(f"{dataset.name}: lacks {len(gone)} images of the stored split, such as {gone[0]}")
    new = len(by_name) - len(stored)
    notes = (f"Images that are not in the stored split are left out: {new}.",) if new > 0 else ()
    train, validation, test = (tuple(by_name[name] for name in names[side]) for side in SIDES)
    return Split(train, validation, test, notes)


def _own_sides(dataset: Dataset, pixels: Mapping[str, str]) -> tuple[dict[Side, list[Sample]], list[str]]:
    """The sides that its makers gave, except that copies of a picture go together to the earliest side of any."""
    samples = dataset.samples
    if all(sample.split in SIDES[1:] for sample in samples):
        note = "The set has no train side of its own, so it is split afresh."
        return {"train": list(samples), "validation": [], "test": []}, [note]
    groups, earliest = kin_groups(samples, pixels, by_subject=False), dict[int, Side]()
    for sample, group in zip(samples, groups, strict=True):
        earliest[group] = min(earliest.get(group, "test"), sample.split or "train", key=SIDES.index)
    sides = {side: [s for s, group in zip(samples, groups, strict=True) if earliest[group] == side] for side in SIDES}
    moved = sum((sample.split or "train") != side for side in SIDES for sample in sides[side])
    return sides, [f"{moved} images are copies of images on another side, and join those."] if moved else []


def _choose_groups(
    samples: list[Sample], pixels: Mapping[str, str], lacking: list[Side], guessed: bool
) -> tuple[dict[str, int], str]:
    """By each sample's name, the group that must stay together; and a sentence that says what those are."""
    groups = kin_groups(samples, pixels, by_subject=True)
    people = len({group for sample, group in zip(samples, groups, strict=True) if sample.subject is not None})
    risk = "one person may be on two sides, and scores may be better than on new people"
    if people < FEWEST_SUBJECTS:
        groups = kin_groups(samples, pixels, by_subject=False)
        cause = (
            f"There are fewer than {FEWEST_SUBJECTS} known subjects ({people})" if people else "Subjects are unknown"
        )
        note = f"{cause}, so the split is by image: {risk}."
    else:
        whom = "The guessed subjects" if guessed else "Whole subjects"
        note = f"{whom} are set aside for {' and '.join(lacking)}."
        if unknown := sum(sample.subject is None for sample in samples):
            note += f" The {unknown} images of unknown subjects are split by image: {risk}."
    return {sample.name: group for sample, group in zip(samples, groups, strict=True)}, note


def _carve(
    samples: list[Sample], group_of: Mapping[str, int], group_count: int, wanted: float, seed: int
) -> tuple[list[Sample], list[Sample]]:
    """Set whole groups aside. Subjects differ in size, so of several draws the one nearest the wanted size is kept."""
    groups = [group_of[sample.name] for sample in samples]
    draws = GroupShuffleSplit(_DRAWS, test_size=group_count, random_state=seed).split(groups, groups=groups)
    kept, carved = min(draws, key=lambda draw: max(abs(len(draw[1]) - wanted), wanted / 4))
    return [samples[index] for index in kept], [samples[index] for index in carved]


def _subjects_on_two_sides(sides: Mapping[Side, list[Sample]], own: list[Side]) -> list[str]:
    subjects = {side: {sample.subject for sample in sides[side] if sample.subject is not None} for side in SIDES}
    return sorted(
        {name for side in own for other in SIDES if other != side for name in subjects[side] & subjects[other]}
    )
