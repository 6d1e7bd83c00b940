import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from keras_iris.data.audit import Fingerprint
from keras_iris.data.dataset import Dataset, open_dataset
from keras_iris.data.sample import Sample
from keras_iris.data.splits import restore_split
from keras_iris.data.splits import split_dataset as split_with_prints
from keras_iris.errors import InputError


def dataset(subjects, sides=None):
    pairs = zip(subjects, sides or [None] * len(subjects), strict=True)
    return Dataset("set", tuple(Sample(str(i), Path(f"{i}.png"), *pair) for i, pair in enumerate(pairs)), "")


def split_dataset(whole, seed):
    return split_with_prints(whole, seed, {sample.name: Fingerprint(sample.name, "") for sample in whole.samples})


def on_disk(root, pictures):
    """Files by name, each with the seed of its pixels."""
    for name, seed in pictures.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(np.random.default_rng(seed).integers(0, 255, (8, 8), np.uint8)).save(root / name)
    return open_dataset(root)


def sides_of(split):
    return split.train, split.validation, split.test


@pytest.mark.parametrize("seed", range(15))
def test_every_image_is_on_one_side_and_so_is_every_subject(seed):
    random = np.random.default_rng(seed)
    subjects = [str(subject) for subject in range(3 + seed * 2) for _ in range(random.integers(1, 30))]
    whole = dataset(subjects)
    sides = sides_of(split_dataset(whole, seed))
    assert all(sides)
    assert sorted(int(sample.name) for side in sides for sample in side) == list(range(len(subjects)))
    assert sum(len({sample.subject for sample in side}) for side in sides) == len(set(subjects))


def test_shares_are_80_10_10_and_follow_the_seed():
    whole = dataset([str(index % 50) for index in range(200)])
    assert [len(side) for side in sides_of(split_dataset(whole, 1))] == [160, 20, 20]
    assert split_dataset(whole, 1) == split_dataset(whole, 1) != split_dataset(whole, 2)


@pytest.mark.parametrize(("subjects", "cause"), [([None] * 40, "unknown"), (["a", "b"] * 20, "fewer than 3")])
def test_without_enough_subjects_it_splits_by_image_and_says_so(subjects, cause):
    split = split_dataset(dataset(subjects), 0)
    assert [len(side) for side in sides_of(split)] == [32, 4, 4]
    assert cause in split.notes[0]
    assert "by image" in split.notes[0]


def test_a_sets_own_test_side_is_kept_and_its_leak_is_told():
    whole = dataset([*"aabbccdd", "z", "a"], ["train"] * 8 + ["test"] * 2)
    split = split_dataset(whole, 0)
    assert split.test == whole.samples[8:]
    assert [len(split.validation), len({sample.subject for sample in split.validation})] == [2, 1]
    assert "two sides, such as a" in split.notes[-1]


def test_too_few_images_are_refused():
    with pytest.raises(InputError, match="at least 3"):
        split_dataset(dataset(["a", "b"]), 0)


def test_a_stored_split_comes_back_or_names_what_is_gone():
    subjects = list("abcdefgh")
    split = split_dataset(dataset(subjects), 3)
    names = json.loads(json.dumps(split.names()))
    assert sides_of(restore_split(dataset([*subjects, "new"]), names)) == sides_of(split)
    with pytest.raises(InputError, match="such as 7"):
        restore_split(dataset(subjects[:-1]), names)


@pytest.mark.parametrize(
    "pattern",
    [
        "images/{p}/{f:04}_L.png",
        "p{p}/left/frame_{f}.png",
        "{p}/{p}{f}_x.png",
        "session{f}/s{p}_{f}.png",
        "s{p}_{f}.png",
    ],
)
def test_people_stay_together_however_they_are_filed_and_the_guess_is_told(tmp_path, pattern):
    people = {pattern.format(p=person, f=frame): person for person in range(6) for frame in range(4)}
    whole = on_disk(tmp_path, {name: seed for seed, name in enumerate(people)})
    split = split_with_prints(whole)
    sides = [{people[s.image.relative_to(tmp_path).as_posix()] for s in side} for side in sides_of(split)]
    assert sorted(person for side in sides for person in side) == list(range(6))
    assert "6 found. That is a guess" in whole.subject_rule
    assert "guessed" in split.notes[0]


@pytest.mark.parametrize("copy", ["aug_{}", "aug2_{}", "{}_flipped", "{}_jpg.rf.0a1b2c", "{} - Copy", "aug/{}_aug_1"])
def test_copies_stay_with_their_originals(tmp_path, copy):
    names = [f"{form.format(f'eye{index}')}.png" for index in range(20) for form in ("{}", copy)]
    split = split_with_prints(on_disk(tmp_path, {name: seed for seed, name in enumerate(names)}))
    originals = [{names.index(s.image.relative_to(tmp_path).as_posix()) // 2 for s in side} for side in sides_of(split)]
    assert [len(side) for side in originals] == [16, 2, 2]
    assert "unknown" in split.notes[0]


def test_the_same_pixels_in_a_sets_own_test_folder_join_the_training_side(tmp_path):
    pictures = {f"train/a{i}.png": i for i in range(9)} | {"test/leak.bmp": 3, "test/fresh.png": 99}
    split = split_with_prints(on_disk(tmp_path, pictures))
    assert [sample.name for sample in split.test] == ["test/fresh"]
    assert "1 images are copies" in split.notes[0]
