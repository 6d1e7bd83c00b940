"""The loops that docs/own-app.md shows, run as they are written there."""

import base64
import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

from keras_iris import Ellipse, Segmenter, open_dataset, read_image
from keras_iris.evaluation.metrics import iou
from keras_iris.tones import to_grey

ROOT = Path(__file__).resolve().parents[2]
PAGE = (ROOT / "docs/own-app.md").read_text()
PACKAGES, DATA = ROOT / "web_demo/node_modules/@litertjs", ROOT.parent / "shared/data"
CALL = """async ([bytes, width, height]) => {
  const { findEye } = await import("./loop.js");
  return findEye(Uint8Array.from(atob(bytes), (byte) => byte.charCodeAt(0)), width, height);
}"""


def shown(language):
    (code,) = re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)
    return code


@pytest.fixture(scope="module", params=["python", "js"])
def find_eye(request, tmp_path_factory, serve):
    folder = tmp_path_factory.mktemp("app")
    shutil.copy(ROOT / "keras_iris/weights/irunet-mobile-standalone.tflite", folder / "model-standalone.tflite")
    if request.param == "python":
        with pytest.MonkeyPatch.context() as patch:
            patch.chdir(folder)
            exec(shown("python"), names := {})
        yield names["find_eye"]
        return
    (folder / "loop.js").write_text(shown("js"))
    (folder / "wasm").symlink_to(PACKAGES / "core/wasm")
    (folder / "packages").symlink_to(PACKAGES)
    imports = {f"@litertjs/{name}": f"./packages/{name}/dist/index.js" for name in ("core", "wasm-utils")}
    (folder / "index.html").write_text(f'<script type="importmap">{json.dumps({"imports": imports})}</script>')
    with serve(folder) as (address, _):
        page = request.getfixturevalue("visit")(address)
        yield lambda grey: page.evaluate(CALL, [base64.b64encode(grey.tobytes()).decode(), *grey.shape[::-1]])
        page.context.close()


@pytest.mark.parametrize("language", ["python", "js", "kotlin"])
def test_each_loop_is_under_40_lines(language):
    assert len(shown(language).splitlines()) < 40


def test_the_test_vectors(find_eye):
    vectors = re.findall(r"^\| `(\w+\.png)` \| (.*) \| (.*) \|$", PAGE, re.MULTILINE)
    assert len(vectors) == 4
    for name, *cells in vectors:
        eye = find_eye(read_image(ROOT / "android_demo/iris_demo/samples" / name))
        if cells[0] == "No eye":
            assert eye is None
        else:
            expected = [float(number) for cell in cells for number in cell.split(",")]
            assert [*eye["pupil"][:4], *eye["limbus"][:4]] == pytest.approx(expected, abs=1)


@pytest.mark.skipif(not DATA.is_dir(), reason="the real eye sets are not here")
@pytest.mark.parametrize(("name", "part"), [("ir-pupil", "pupil"), ("london-eyes", "limbus")])
def test_it_is_within_two_hundredths_of_the_segmenter(find_eye, name, part):
    segmenter, overlaps = Segmenter(), []
    for image, labels in (sample.load() for sample in open_dataset(DATA / name).samples):
        ours, theirs = segmenter.segment(image), find_eye(np.rint(to_grey(image)).astype(np.uint8))
        numbers = theirs and theirs[part]
        outlines = (ours and getattr(ours, part), None if numbers is None else Ellipse(*numbers))
        overlaps.append([iou(o.fill(image.shape), labels.maps[part] > 127) if o else 0 for o in outlines])
    ours, theirs = np.mean(overlaps, axis=0)
    print(f"{name}: Segmenter {ours:.3f}, the loop {theirs:.3f}")
    assert theirs >= ours - 0.02
