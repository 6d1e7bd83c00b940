from dataclasses import replace

import cv2
import numpy as np
import pytest
from sklearn.metrics import roc_curve

from keras_iris import InputError, Segmenter, matching, open_dataset
from keras_iris.evaluation.recognition import code_of, recognition
from keras_iris.renderer.identities import render_identity

IDENTITIES = np.arange(36) % 12


def coded(image):
    return matching.encode(image, Segmenter().segment(image))


@pytest.fixture(scope="module")
def codes(drawn):
    return [coded(image) for image in drawn("identities")]


def random_code(seed, usable=0.8):
    return matching.Code(np.packbits(np.random.default_rng(seed).random((2, 256, 32)) < [[[0.5]], [[usable]]], axis=2))


def test_one_eye_matches_itself_and_no_other(codes):
    accepted, same = matching.distances(codes, codes) <= matching.THRESHOLD, IDENTITIES[:, None] == IDENTITIES
    assert not accepted[~same].any()
    assert accepted[same & ~np.eye(len(same), dtype=bool)].mean() > 0.9


def test_distances_are_the_least_scaled_hamming_distance_over_the_tilts():
    one, others = random_code(0), [random_code(seed, 0.5) for seed in range(1, 140)]
    expected = []
    for other in others:
        (signs, usable), by_shift = np.unpackbits(other.packed, axis=2)[:, ::2], []
        for shift in range(-10, 11):
            own_signs, own_usable = np.roll(np.unpackbits(one.packed, axis=2), shift, axis=1)[:, ::2]
            differ = (signs != own_signs)[(usable & own_usable) > 0]
            by_shift.append(0.5 - (0.5 - differ.mean()) * np.sqrt(differ.size / 2000))
        expected.append(min(by_shift))
    np.testing.assert_allclose(matching.distances([one] * 50, others), [expected] * 50, atol=1e-5)
    assert matching.distances([], others).shape == (0, 139)


def test_too_little_overlap_cannot_be_told():
    sparse = random_code(1, usable=0.05)
    assert np.isnan(matching.distances([sparse], [sparse])).all()
    assert matching.compare(sparse, sparse).verdict == "cannot tell"


@pytest.mark.parametrize("degrees", [-9.0, 3.5])
def test_the_tilt_is_found(degrees):
    image = render_identity(0, 0, 0)[0]
    clockwise = cv2.getRotationMatrix2D((160, 120), -degrees, 1)
    found = matching.compare(
        coded(image), coded(cv2.warpAffine(image, clockwise, (320, 240), borderMode=cv2.BORDER_REPLICATE))
    )
    assert (found.verdict, found.degrees) == ("same eye", pytest.approx(degrees, abs=0.6))
    assert np.nanmean(found.disagreement) < 0.1


def test_a_poor_iris_is_refused_with_the_reason():
    image = render_identity(0, 0, 0)[0]
    eye = Segmenter().segment(image)
    covered = replace(eye, _close=replace(eye._close, maps={"mask": eye._close.maps["mask"] - 20}))
    for reason, attempt in {
        "too small": lambda: coded(image[::3, ::3]),
        "too blurred": lambda: coded(cv2.GaussianBlur(image, (0, 0), 7)),
        "too covered": lambda: matching.encode(image, covered),
        "pupil": lambda: matching.encode(image, replace(eye, pupil=None)),
        "no open eye": lambda: coded(image * 0),
    }.items():
        with pytest.raises(InputError, match=reason):
            attempt()


def test_codes_are_small_private_and_come_back_or_are_refused(codes, tmp_path):
    path = tmp_path / "codes.npz"
    matching.save_codes(path, {"a": codes[0], "=é": codes[1]})
    loaded = matching.load_codes(path)
    np.testing.assert_array_equal(loaded["=é"].packed, codes[1].packed)
    assert (path.stat().st_size < 6000, path.stat().st_mode & 0o077) == (True, 0)
    with pytest.raises(InputError, match="exists"):
        matching.save_codes(path, loaded)
    with pytest.raises(InputError, match="cannot be compared"):
        matching.distances([replace(codes[0], settings="other")], codes)
    np.savez(path, format_version=2)
    with pytest.raises(InputError, match="newer"):
        matching.load_codes(path)
    path.write_text("no codes")
    with pytest.raises(InputError, match="not a file of iris codes"):
        matching.load_codes(path)


def test_the_rates_are_scikit_learns_and_a_failed_picture_is_a_failed_match(codes):
    names = [str(identity) for identity in np.where(np.arange(36) < 4, IDENTITIES[::-1], IDENTITIES)]  # four are wrong
    pairs = np.triu_indices(36, 1)
    same = np.equal.outer(np.array(names), np.array(names))[pairs]
    false, true, _ = roc_curve(same, -matching.distances(codes, codes)[pairs], drop_intermediate=False)
    rates = recognition(codes, names).to_json()
    assert rates["equal_error_rate"] == pytest.approx(np.maximum(false, 1 - true).min(), abs=0.01)
    assert rates["false_non_match_rate_at"]["0.0001"] is None
    failed = recognition([None, *codes[1:]], list(map(str, IDENTITIES))).to_json()
    assert (failed["failed_pictures"], failed["true_pairs"]) == (1, 36)
    assert failed["equal_error_rate"] >= 2 / 36


@pytest.mark.parametrize(
    ("names", "toml"),
    [
        (["S5001L01.png", "S5001L02.png", "S5001R01.png"], ""),
        (["ann_left_1.png", "ann_2_Left.png", "ann_right_1.png"], ""),
        (["L/ann_1.png", "L/ann_2.png", "R/ann_1.png"], ""),
        (["C1x1.png", "C1x2.png", "C2x1.png"], "identity = '^C(\\d+)'"),
    ],
)
def test_left_and_right_are_different_eyes(tmp_path, names, toml):
    for name in names:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "dataset.toml").write_text(toml)
    found = {s.image.relative_to(tmp_path).as_posix(): s.identity for s in open_dataset(tmp_path).samples}
    assert found[names[0]] == found[names[1]] != found[names[2]]


@pytest.mark.parametrize("name", ["mrgaze", "inp", "ps3-eye", "london-eyes"])
def test_poor_pictures_of_different_people_do_not_match(real_data, name):
    segmenter, samples = Segmenter(), open_dataset(real_data / name).samples
    found = [(code_of(image := s.load()[0], segmenter.segment_all(image)), s.subject) for s in samples]
    assert recognition(*zip(*found, strict=True)).to_json()["at_threshold"]["false_match_rate"] <= 1e-4
