import pickle

import numpy as np
import pytest
from PIL import Image

from keras_iris.data.audit import audit, checked_load, describe_problems
from keras_iris.data.dataset import open_dataset
from keras_iris.errors import InputError

Y, X = np.mgrid[:72, :96]
DISTANCE = np.hypot(X - 45, Y - 33)
PUPIL, LIMBUS = DISTANCE <= 9, DISTANCE <= 24
IRIS = LIMBUS & ~PUPIL
CLASSES = np.select([PUPIL, LIMBUS, DISTANCE <= 32], [3, 2, 1]).astype(np.uint8)
COLOURS = np.array([[0, 0, 0], [255, 0, 0], [0, 255, 0], [0, 0, 255]], np.uint8)
PICTURE = (X + Y).astype(np.uint8)


def white(region):
    return region.astype(np.uint8) * 255


def with_palette(indices, colours):
    image = Image.fromarray(indices.astype(np.uint8))
    image.putpalette(np.ravel(colours).tolist())
    return image


def write(root, files):
    for name, content in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str):
            path.write_text(content)
        elif path.suffix == ".npy":
            np.save(path, content)
        else:
            (content if isinstance(content, Image.Image) else Image.fromarray(content)).save(path)
    return root


def only_labels(root):
    (sample,) = open_dataset(root).samples
    return checked_load(pickle.loads(pickle.dumps(sample)))[1]


@pytest.mark.parametrize(
    ("image", "mask"),
    [
        ("image/a.JPEG", "SegmentationClass/a.png"),
        ("images/a.png", "masks/a.png"),
        ("Images/x/Eye.PNG", "Ground Truth/x/eye.bmp"),
        ("images/x/a.png", "masks/a_mask.png"),
        ("a.png", "gt/a.tif"),
        ("a.png", "am.png"),
        ("a.jpg", "a-mask.png"),
        ("a.jpg", "mask_a.png"),
        ("train_images/a.jpg", "train_masks/a.png"),
        ("iris/images/a.jpg", "iris/masks/OperatorA_a.tiff"),
        ("images/e\u0301.png", "masks/\u00e9.png"),
        ("a.png", "a.npy"),
    ],
)
def test_common_layouts_need_no_description(tmp_path, image, mask):
    labels = only_labels(write(tmp_path, {image: PICTURE, mask: white(IRIS)}))
    np.testing.assert_array_equal(labels.mask, white(IRIS))
    assert labels.pupil is labels.limbus is None


@pytest.mark.parametrize(
    ("name", "mask"),
    [
        ("a.png", IRIS),
        ("a.png", IRIS.astype(np.uint8)),
        ("a.png", IRIS.astype(np.uint16) * 65535),
        ("a.png", np.dstack([white(IRIS)] * 3)),
        ("a.png", np.dstack([white(IRIS) * 0] * 3 + [white(IRIS)])),
        ("a.png", np.dstack([white(IRIS | True)] * 3 + [white(IRIS)])),
        ("a.png", with_palette(~IRIS, [[255] * 3, [0] * 3])),
        ("a.png", with_palette(IRIS, [[0] * 3, [128, 0, 0]])),
        ("a.jpg", white(IRIS)),
        ("a.npy", IRIS),
        ("a.npy", IRIS[..., None].astype(float)),
    ],
)
def test_binary_masks_however_they_are_stored(tmp_path, name, mask):
    labels = only_labels(write(tmp_path, {"images/a.png": PICTURE, f"masks/{name}": mask}))
    np.testing.assert_array_equal(labels.mask > 127, IRIS)
    assert not labels.mask[DISTANCE > 26].any()


def test_soft_edges_are_kept(tmp_path):
    soft = np.rint(np.clip(24.5 - DISTANCE, 0, 1) * 255).astype(np.uint8)
    labels = only_labels(write(tmp_path, {"image/a.png": PICTURE, "iris_edge_mask/a.png": soft}))
    assert labels.limbus.sum() / 255 == pytest.approx(np.pi * 24**2, rel=0.005)
    assert ((labels.limbus > 0) & (labels.limbus < 255)).any()


def test_nir_isl_with_its_own_sides_outlines_and_an_empty_label(tmp_path):
    kinds = {"SegmentationClass": IRIS, "pupil_edge_mask": PUPIL, "iris_edge_mask": LIMBUS, "iris_edge": LIMBUS}
    for side, shown in (("train", True), ("test", False)):
        write(tmp_path, {f"Asia/{side}/{kind}/a.png": white(region & shown) for kind, region in kinds.items()})
        write(tmp_path, {f"Asia/{side}/image/a.JPEG": PICTURE})
    test, train = open_dataset(tmp_path).samples
    assert (test.name, test.split, train.name, train.split) == ("Asia/test/a", "test", "Asia/train/a", "train")
    for sample, shown in ((train, True), (test, False)):
        labels = checked_load(sample)[1]
        np.testing.assert_array_equal(
            [labels.mask, labels.pupil, labels.limbus], white(np.array([IRIS, PUPIL, LIMBUS]) & shown)
        )


@pytest.mark.parametrize(
    "names",
    [
        ("a.png", "a_iris.png", "a_pupil.png"),
        ("img/a.png", "iris/a.png", "pupil/a.png"),
        ("a.png", "iris_masks/a.png", "masks_pupil/a.png"),
    ],
)
def test_a_filled_iris_loses_its_pupil(tmp_path, names):
    labels = only_labels(write(tmp_path, dict(zip(names, [PICTURE, white(LIMBUS), white(PUPIL)], strict=True))))
    np.testing.assert_array_equal([labels.mask, labels.pupil], [white(IRIS), white(PUPIL)])


@pytest.mark.parametrize(
    ("name", "mask", "keys"),
    [
        ("a.png", CLASSES, ["1", "2", "3"]),
        ("a.npy", CLASSES.astype(np.int64), ["1", "2", "3"]),
        ("a.png", CLASSES * 85, ["85", "170", "255"]),
        ("a.png", with_palette(CLASSES, COLOURS), ["1", "2", "3"]),
        ("a.png", COLOURS[CLASSES], ["#ff0000", "#00ff00", "#0000ff"]),
    ],
)
def test_class_maps_are_never_guessed_and_the_error_shows_what_to_write(tmp_path, name, mask, keys):
    root = write(tmp_path / "set", {"images/a.png": PICTURE, f"labels/{name}": mask})
    with pytest.raises(InputError, match="nothing says which") as error:
        open_dataset(root)
    text = str(error.value).split("\n\n", 1)[1]
    for key, role in zip(keys, ["ignore", "iris", "pupil"], strict=True):
        text = text.replace(f'"{key}" = "?"', f'"{key}" = "{role}"')
    labels = only_labels(write(tmp_path, {"set.toml": text}) / "set.toml")
    np.testing.assert_array_equal([labels.mask, labels.pupil], [white(IRIS), white(PUPIL)])


@pytest.mark.parametrize(
    "names",
    [
        {"labelmap.txt": "# label:color_rgb:parts:actions\nsclera:255,0,0::\nIris:0,255,0::\npupil:0,0,255::\n"},
        {"class_names.txt": "_background_\nsclera\niris\npupil"},
    ],
)
def test_a_tools_own_class_list_settles_the_classes(tmp_path, names):
    files = {"JPEGImages/a.jpg": PICTURE, "SegmentationClass/a.png": with_palette(CLASSES, COLOURS), **names}
    labels = only_labels(write(tmp_path, files))
    np.testing.assert_array_equal([labels.mask, labels.pupil], [white(IRIS), white(PUPIL)])


def test_a_colour_mask_saved_as_jpeg(tmp_path):
    toml = '[classes]\n"#FF0000" = "ignore"\n"#00ff00" = "iris"\n"#0000ff" = "pupil"'
    labels = only_labels(
        write(tmp_path, {"images/a.png": PICTURE, "masks/a.jpg": COLOURS[CLASSES], "dataset.toml": toml})
    )
    assert np.mean(labels.mask != white(IRIS)) < 0.01


def test_a_description_gives_paths_and_polarity(tmp_path):
    toml = 'inverted = true\n[masks]\niris = "{folder}/{stem}.truth.bmp"'
    labels = only_labels(write(tmp_path, {"x/a.png": PICTURE, "x/a.truth.bmp": white(~IRIS), "dataset.toml": toml}))
    np.testing.assert_array_equal(labels.mask, white(IRIS))


def test_two_candidates_for_one_label_are_refused(tmp_path):
    write(tmp_path, {"images/a.png": PICTURE, "masks/OperatorA_a.png": IRIS, "masks/OperatorB_a.png": IRIS})
    with pytest.raises(InputError, match="could be the iris masks"):
        open_dataset(tmp_path)


def test_masks_that_match_nothing_do_not_pass_for_an_unlabelled_set(tmp_path):
    with pytest.raises(InputError, match="no mask's name matches"):
        open_dataset(write(tmp_path, {"images/a.png": PICTURE, "masks/b.png": IRIS}))


def test_the_audit_reports_every_problem_at_once(tmp_path):
    masks = {"good": IRIS, "small": IRIS[:60], "inverted": ~IRIS, "classes": CLASSES, "broken": IRIS, "torn": "x"}
    write(tmp_path, {f"masks/{name}.png": mask for name, mask in masks.items()})
    write(tmp_path, {f"images/{name}.png": PICTURE for name in [*masks, "bare"]})
    write(tmp_path, {"images/broken.png": "x", "images/both.png": "x"})
    problems = audit(open_dataset(tmp_path).samples)
    expected = {
        "bare": "no label",
        "both": "not an image, or its header is damaged; no label",
        "broken": "not an image",
        "classes": "unknown classes: 0, 1, 2, 3",
        "inverted": "looks inverted",
        "small": "size mismatch: the image is 96x72",
        "torn": "torn.png: is not an image",
    }
    assert [problem.file.stem for problem in problems] == list(expected)
    for problem in problems:
        assert expected[problem.file.stem] in problem.reason
        assert f"{problem.file}: {problem.reason}" in describe_problems(problems)


def test_a_missing_kind_of_label_is_a_problem_unless_the_set_is_partial(tmp_path):
    write(tmp_path, {"image/a.png": PICTURE, "image/b.png": PICTURE, "pupil_edge_mask/a.png": PUPIL})
    write(tmp_path, {"SegmentationClass/a.png": IRIS, "SegmentationClass/b.png": IRIS})
    assert [problem.reason for problem in audit(open_dataset(tmp_path).samples)] == ["no label in pupil_edge_mask"]
    labels = checked_load(open_dataset(write(tmp_path, {"dataset.toml": "partial = true"})).samples[1])[1]
    assert labels.pupil is None
    np.testing.assert_array_equal(labels.mask, white(IRIS))


def test_an_unlisted_class_is_a_problem(tmp_path):
    write(
        tmp_path,
        {"images/a.png": PICTURE, "masks/a.png": CLASSES, "dataset.toml": '[classes]\n2 = "iris"\n3 = "pupil"'},
    )
    (problem,) = audit(open_dataset(tmp_path).samples)
    assert "unknown class: 1;" in problem.reason


def filled_in(root, meanings):
    """The description that the set's error suggests, with each ? replaced in turn."""
    with pytest.raises(InputError, match="nothing says which") as error:
        open_dataset(root)
    text = str(error.value).split("\n\n", 1)[1]
    assert text.count("?") == len(meanings)
    for meaning in meanings:
        text = text.replace("?", meaning, 1)
    return write(root.parent, {"set.toml": text}) / "set.toml"


@pytest.mark.parametrize(
    ("files", "meanings"),
    [
        ({"masks/a.png": np.uint8([0, 0, 220, 255])[CLASSES]}, ["iris", "pupil"]),
        ({"masks/a.jpg": np.uint8([0, 0, 220, 255])[CLASSES]}, ["iris", "pupil"]),
        ({"masks/a.jpg": CLASSES * 85}, ["sclera", "iris", "pupil"]),
        ({"masks/a.jpg": COLOURS[CLASSES]}, ["pupil", "iris", "sclera"]),
        ({"labels/a.npy": CLASSES, "masks/a.png": CLASSES * 85}, ["sclera", "iris", "pupil"]),
        (
            {"x/a.png": CLASSES, "dataset.toml": 'images = "images/*"\n[masks]\nclasses = "x/{stem}.png"'},
            ["ignore", "iris", "pupil"],
        ),
    ],
)
def test_the_suggested_description_works_once_filled_in(tmp_path, files, meanings):
    labels = only_labels(filled_in(write(tmp_path / "set", {"images/a.png": PICTURE, **files}), meanings))
    assert max(np.mean(labels.mask != white(IRIS)), np.mean(labels.pupil != white(PUPIL))) < 0.012


@pytest.mark.parametrize("preview", ["masks/a.png", "previews/a.png", "images/a_viz.png", "Visualization/a.jpg"])
@pytest.mark.parametrize("template", ["", '[masks]\nclasses = "{folder}/../labels/{stem}.npy"\n'])
def test_a_preview_is_no_picture(tmp_path, preview, template):
    toml = f'{template}[classes]\n1 = "ignore"\n2 = "iris"\n3 = "pupil"'
    files = {"images/a.png": PICTURE, "labels/a.npy": CLASSES, preview: CLASSES * 85, "dataset.toml": toml}
    np.testing.assert_array_equal(only_labels(write(tmp_path, files)).mask, white(IRIS))


def test_roboflows_class_list_is_read(tmp_path):
    stem = "train/eye_jpg.rf.0f3a"
    files = {f"{stem}.jpg": PICTURE, f"{stem}_mask.png": PUPIL.astype(np.uint8)}
    write(tmp_path, {**files, "train/_classes.csv": "Pixel Value, Class\n0, background\n1, pupil"})
    labels = only_labels(tmp_path)
    assert labels.mask is None
    np.testing.assert_array_equal(labels.pupil, white(PUPIL))
    with pytest.raises(InputError, match="nothing says which"):
        open_dataset(write(tmp_path, {"train/_classes.csv": "Pixel Value, Class\n0, background\n1, eye"}))


def test_an_empty_alpha_hides_nothing(tmp_path):
    rgba = np.dstack([white(IRIS)] * 3 + [white(IRIS) * 0])
    np.testing.assert_array_equal(
        only_labels(write(tmp_path, {"a.png": PICTURE, "a_mask.png": rgba})).mask, white(IRIS)
    )


@pytest.mark.parametrize("arrays", ["SegmentationClassNpy", "SegmentationClass"])
def test_labelmes_voc_converter(tmp_path, arrays):
    ignored = np.where(X < 4, -1, CLASSES.astype(np.int32))
    pngs = "SegmentationClassPNG" if arrays == "SegmentationClass" else "SegmentationClass"
    files = {
        "JPEGImages/a.jpg": PICTURE,
        f"{pngs}/a.png": with_palette(ignored, np.resize(COLOURS, (256, 3))),
        f"{arrays}/a.npy": ignored,
        "SegmentationClassVisualization/a.jpg": COLOURS[CLASSES],
        "class_names.txt": "_background_\nsclera\niris\npupil",
    }
    labels = only_labels(write(tmp_path, files))
    np.testing.assert_array_equal([labels.mask, labels.opening], [white(IRIS), white(CLASSES > 0)])


def test_a_description_can_call_its_masks_the_exposed_iris(tmp_path):
    labels = only_labels(write(tmp_path, {"a.png": PICTURE, "am.png": IRIS, "dataset.toml": 'region = "exposed_iris"'}))
    assert list(labels.maps) == ["exposed_iris"]
    np.testing.assert_array_equal(labels.exposed_iris, white(IRIS))


def test_the_results_of_segment_are_no_dataset(tmp_path):
    write(tmp_path, {"out/masks/a.png": IRIS, "out/overlays/a.jpg": PICTURE, "out/results.jsonl": "", "a.png": PICTURE})
    with pytest.raises(InputError, match="results of segment"):
        open_dataset(tmp_path / "out")
    assert only_labels(tmp_path).maps == {}


def test_the_troublesome_sets(real_data):
    folder = real_data / "troubles/datasets"
    assert len(open_dataset(folder / "previews-beside-labels").samples) == 3
    with pytest.raises(InputError, match=r'"220" = "\?"\n"255" = "\?"'):
        open_dataset(folder / "near-white-classes")
    roboflow = open_dataset(folder / "roboflow")
    assert (list(roboflow.samples[0].load()[1].maps), set(roboflow.subjects)) == (["pupil"], {None})
    assert all(
        sample.subject == sample.image.parent.name for sample in open_dataset(folder / "folder-per-person").samples
    )
