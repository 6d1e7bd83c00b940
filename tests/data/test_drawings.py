import base64
import io
import json
import tracemalloc

import numpy as np
import pytest
from PIL import Image

from keras_iris.data.audit import audit, checked_load, fingerprints
from keras_iris.data.dataset import open_dataset
from keras_iris.errors import InputError

Y, X = np.mgrid[:48, :64]
DISTANCE = np.hypot(X - 30, Y - 22)
IRIS_CORNERS = [[10, 8], [50, 8], [50, 40], [10, 40]]
PUPIL_CORNERS = [[24, 16], [32, 16], [32, 28], [24, 28]]
PUPIL = (X >= 24) & (X < 32) & (Y >= 16) & (Y < 28)
IRIS = (X >= 10) & (X < 50) & (Y >= 8) & (Y < 40) & ~PUPIL
EYE = [("iris", IRIS_CORNERS), ("pupil", PUPIL_CORNERS)]


def write(root, files, images=("images/a.png",)):
    for name, content in {**dict.fromkeys(images), **files}.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        if content is None:
            Image.new("L", (64, 48)).save(root / name)
        else:
            (root / name).write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
    return root


def labelme(shapes, **more):
    shapes = [dict(zip(["label", "points", "shape_type", "mask"], shape, strict=False)) for shape in shapes]
    return {"shapes": shapes, "imagePath": "..\\old\\a.png", "imageHeight": 48, "imageWidth": 64, **more}


def cvat(body, more=""):
    return f'<annotations><image name="a.png" width="64" height="48">{body}</image>{more}</annotations>'


def coco(segmentations):
    return {
        "images": [{"id": 7, "file_name": "C:\\data\\a.png", "height": 48, "width": 64}],
        "categories": [{"id": 0, "name": "unused"}, {"id": 1, "name": "Iris"}, {"id": 2, "name": "Pupil"}],
        "annotations": [
            {"image_id": 7, "category_id": key, "segmentation": value} for key, value in segmentations.items()
        ],
    }


def yolo(*polygons):
    return "\n".join(f"{i} " + " ".join(f"{x / 64} {y / 48}" for x, y in points) for i, points in enumerate(polygons))


def cvat_polygons(shapes):
    return "".join(
        f'<polygon label="{name}" points="{";".join(f"{x},{y}" for x, y in points)}"/>' for name, points in shapes
    )


def only_labels(root):
    (sample,) = open_dataset(root).samples
    return checked_load(sample)[1]


@pytest.mark.parametrize(
    "files",
    [
        {"json/a.json": labelme(EYE)},
        {"images/a.json": "\ufeff" + json.dumps(labelme([("Left_Iris ", IRIS_CORNERS), ("PUPIL", PUPIL_CORNERS)]))},
        {"annotations.xml": cvat(cvat_polygons(EYE) + '<tag label="sharp"/>')},
        {"annotations/all.json": coco({1: [np.ravel(IRIS_CORNERS).tolist()], 2: [np.ravel(PUPIL_CORNERS).tolist()]})},
        {"labels/a.txt": yolo(IRIS_CORNERS, PUPIL_CORNERS), "data.yaml": "names: [iris, pupil]"},
        {"labels/a.txt": yolo(PUPIL_CORNERS, IRIS_CORNERS), "data.yaml": "names:\n  1: iris\n  0: pupil"},
        {"images/a.txt": yolo(IRIS_CORNERS, PUPIL_CORNERS), "classes.txt": "iris\npupil\n"},
        {"labels/a.txt": yolo(IRIS_CORNERS, PUPIL_CORNERS), "dataset.toml": '[classes]\n0 = "iris"\n1 = "pupil"'},
    ],
)
def test_every_tool_gives_the_same_labels(tmp_path, files):
    labels = only_labels(write(tmp_path, files))
    np.testing.assert_array_equal([labels.mask, labels.pupil], [IRIS * 255, PUPIL * 255])
    assert labels.limbus is None


def painted():
    png = io.BytesIO()
    Image.fromarray(DISTANCE[13:32, 21:40] <= 9).save(png, "PNG")
    return ("pupil", [[21, 13], [39, 31]], "mask", base64.b64encode(png.getvalue()).decode())


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        # The string is pycocotools' encoding of that disc.
        (
            {"c.json": coco({2: {"size": [48, 64], "counts": "VP11[18K2N2N2N2O00000O20N1000001N2N2N2N5H^S1"}})},
            DISTANCE <= 9,
        ),
        ({"c.json": coco({2: {"size": [48, 64], "counts": [50, 3, 3019]}})}, (X == 1) & (Y >= 2) & (Y < 5)),
        (
            {"c.xml": cvat('<mask label="pupil" rle="0, 3, 3" left="5" top="2" width="3" height="2"/>')},
            (Y == 2) & (X >= 5) & (X < 8),
        ),
        ({"a.json": labelme([painted()])}, DISTANCE <= 9),
    ],
)
def test_painted_masks(tmp_path, files, expected):
    np.testing.assert_array_equal(only_labels(write(tmp_path, files)).pupil, expected * 255)


CIRCLES = [("iris", [[30.5, 22.5], [42.5, 38.5]], "circle"), ("pupil", [[30.5, 22.5], [30.5, 30.5]], "circle")]
ELLIPSES = "".join(
    f'<ellipse label="{name}" cx="30.5" cy="22.5" rx="{r}" ry="{r}" rotation="30"/>'
    for name, r in [("iris", 20), ("pupil", 8)]
)


def assert_ring(coverage, inner, outer):
    assert np.abs(coverage / 255 - np.clip(np.minimum(outer - DISTANCE, DISTANCE - inner) + 0.5, 0, 1)).max() < 0.12


@pytest.mark.parametrize("files", [{"a.json": labelme(CIRCLES)}, {"annotations.xml": cvat(ELLIPSES)}])
def test_a_round_iris_is_the_limbus_unless_described_as_the_mask(tmp_path, files):
    labels = only_labels(write(tmp_path, files))
    assert labels.mask is None
    assert_ring(labels.limbus, -1, 20)
    assert_ring(labels.pupil, -1, 8)
    assert_ring(only_labels(write(tmp_path, {"dataset.toml": '[classes]\niris = "iris"'})).mask, 8, 20)


def test_the_lids_and_glints_cut_the_mask_but_not_the_limbus(tmp_path):
    cuts = [("opening", [[0, 10], [64, 10], [64, 48], [0, 48]]), ("glint", [[0, 36], [64, 36], [64, 48], [0, 48]])]
    labels = only_labels(write(tmp_path, {"a.json": labelme(CIRCLES + cuts)}))
    assert_ring(labels.limbus, -1, 20)
    ring = (DISTANCE > 8) & (DISTANCE < 20)
    assert np.mean((labels.mask > 127) != (ring & (Y >= 10) & (Y < 36))) < 0.005


def test_problems_of_single_files_wait_for_the_audit(tmp_path):
    cases = {
        "bare": (None, "no label"),
        "box": (labelme([EYE[0], ("pupil", [[1, 1], [5, 5]], "rectangle")]), "it is a rectangle"),
        "half": (labelme(EYE[:1]), "no pupil label"),
        "line": (labelme([EYE[0], ("pupil", [[1, 1], [5, 5]])]), "three corners"),
        "outside": (labelme([EYE[0], ("pupil", [[70, 1], [80, 5], [75, 9]])]), "covers no pixel"),
        "resized": (labelme(EYE, imageWidth=128), "size mismatch"),
        "torn": ('{"shapes": [', "not valid JSON"),
        "typo": (labelme([("irsi", IRIS_CORNERS), EYE[1]]), 'unknown class "irsi"'),
    }
    files = {f"{name}.json": content for name, (content, _) in cases.items() if content}
    files |= {"good.json": labelme(EYE), "shut.json": labelme([])}
    samples = open_dataset(write(tmp_path, files, [f"{name}.png" for name in [*cases, "good", "shut"]])).samples
    problems = audit(samples)
    assert [problem.file.stem for problem in problems] == list(cases)
    for problem in problems:
        assert cases[problem.file.stem][1] in problem.reason
    shut = next(sample for sample in samples if sample.name == "shut").load()[1]
    assert shut.mask.max() == shut.pupil.max() == 0


def test_a_cvat_image_without_shapes_is_unlabelled_unless_described(tmp_path):
    xml = cvat(cvat_polygons(EYE), '<image name="b.png" width="64" height="48" subset="Test"/>')
    (problem,) = audit(open_dataset(write(tmp_path, {"annotations.xml": xml}, ["a.png", "b.png"])).samples)
    assert (problem.file.name, problem.reason[:8]) == ("b.png", "no label")
    sample = open_dataset(write(tmp_path, {"dataset.toml": "empty_means_no_eye = true"}, [])).samples[1]
    assert (sample.split, sample.load()[1].mask.max()) == ("test", 0)


def test_equal_names_on_two_sides_keep_their_own_labels(tmp_path):
    files = {"labels/train/a.txt": yolo(PUPIL_CORNERS), "labels/val/a.txt": "", "classes.txt": "pupil"}
    samples = open_dataset(write(tmp_path, files, ["images/train/a.png", "images/val/a.png"])).samples
    found = [(sample.split, np.count_nonzero(sample.load()[1].pupil)) for sample in samples]
    assert found == [("train", 96), ("validation", 0)]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"labels/a.txt": yolo(PUPIL_CORNERS)}, r'\[classes\]\n"0" = "\?"'),
        ({"a.json": labelme([("eye", IRIS_CORNERS)])}, r'"eye" = "\?"'),
        ({"a.json": labelme(EYE), "annotations.xml": cvat("")}, "several formats"),
        ({"labels/a.txt": ""}, "no shapes at all"),
        ({"coco.json": '{"images": ['}, "coco.json: is not valid JSON"),
        ({"annotations.xml": "<annotations><image"}, "annotations.xml: is not valid XML"),
        ({"annotations.xml": "<annotations><track/></annotations>"}, "CVAT for images"),
    ],
)
def test_sets_that_cannot_be_understood_say_why(tmp_path, files, message):
    with pytest.raises(InputError, match=message):
        open_dataset(write(tmp_path, files))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.json", json.dumps(labelme([*CIRCLES, *EYE, painted()]))),
        (
            "c.json",
            json.dumps(coco({1: [np.ravel(IRIS_CORNERS).tolist()], 2: {"size": [48, 64], "counts": [50, 3, 3019]}})),
        ),
        ("c.xml", cvat(ELLIPSES + cvat_polygons(EYE))),
        ("labels/a.txt", yolo(IRIS_CORNERS, PUPIL_CORNERS)),
    ],
    ids=["labelme", "coco", "cvat", "yolo"],
)
def test_a_slip_of_the_keyboard_gives_labels_or_a_message_that_names_the_place(tmp_path, name, text):
    random = np.random.default_rng(0)
    write(tmp_path, {"classes.txt": "iris\npupil"})
    messages = []
    for place in random.integers(0, len(text), 80):
        slipped = text[:place] + random.choice(["", "-", "9", "x", ",", " ", '"']) + text[place + 1 :]
        try:
            assert only_labels(write(tmp_path, {name: slipped}, [])) is not None
        except InputError as error:
            messages.append(str(error))
    assert messages
    assert all(str(tmp_path) in message for message in messages)


@pytest.mark.parametrize(
    "files",
    [{"a.json": labelme(EYE)}, {"c.xml": cvat(cvat_polygons(EYE), '<image name="b.png" width="1" height="1"/>')}],
)
def test_unlabelled_images_can_be_left_out(tmp_path, files):
    dataset = open_dataset(write(tmp_path, {**files, "dataset.toml": "skip_unlabelled = true"}, ["a.png", "b.png"]))
    assert [sample.name for sample in dataset.samples] == ["a"]
    assert dataset.notes[-1] == "Images without labels are left out: 1."


def test_labelmes_coco_converter(tmp_path):
    polygons = {1: [np.ravel(IRIS_CORNERS).tolist()], 2: [np.ravel(PUPIL_CORNERS).tolist()]}
    write(tmp_path, {"annotations.json": coco(polygons)}, ["JPEGImages/a.png", "Visualization/a.png"])
    np.testing.assert_array_equal(only_labels(tmp_path).mask, IRIS * 255)


def test_boxes_among_yolos_polygons_are_passed_over(tmp_path):
    box = "0.5 0.5 0.2 0.2"
    files = {"labels/a.txt": f"{yolo(PUPIL_CORNERS)}\n1 {box}\n0 {box}", "labels/b.txt": f"0 {box}"}
    write(tmp_path, {**files, "classes.txt": "pupil\nface"}, ["images/a.png", "images/b.png"])
    np.testing.assert_array_equal(only_labels(tmp_path).pupil, PUPIL * 255)
    assert "only a box" in open_dataset(tmp_path).notes[-1]


def test_a_sclera_gives_the_opening_and_may_be_missing(tmp_path):
    sclera, under_the_lid = ("sclera", [[2, 8], [60, 8], [60, 40], [2, 40]]), [[24, 2], [32, 2], [32, 28], [24, 28]]
    files = {"a.json": labelme([EYE[0], ("pupil", under_the_lid), sclera]), "b.json": labelme(EYE)}
    drawn, bare = (checked_load(s)[1] for s in open_dataset(write(tmp_path, files, ["a.png", "b.png"])).samples)
    np.testing.assert_array_equal(drawn.opening > 0, (X >= 2) & (X < 60) & (Y >= 8) & (Y < 40))
    assert bare.opening is None


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"c.json": "[" * 200_000}, "nested too deeply"),
        ({"dataset.toml": "a = " + "[" * 200_000}, "nested too deeply"),
        ({"dataset.toml": "a." * 200_000 + "a = 1"}, "nested too deeply"),
        ({"labels/a.txt": yolo(PUPIL_CORNERS), "data.yaml": "names: " + " [\n" * 200_000}, "nested too deeply"),
        ({"c.json": coco({2: {"size": [10**5, 10**5], "counts": [1, 10**10 - 1]}})}, "does not fit"),
        (
            {"c.xml": cvat(f'<mask label="pupil" rle="0,{10**10}" left="0" top="0" width="100000" height="100000"/>')},
            "does not fit",
        ),
    ],
)
def test_huge_input_is_refused_in_one_line_and_little_memory(tmp_path, files, message):
    write(tmp_path, files)
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=f"^[^\n]*{message}[^\n]*$"):
            fingerprints(open_dataset(tmp_path).samples)
        assert tracemalloc.get_traced_memory()[1] < 100e6
    finally:
        tracemalloc.stop()
