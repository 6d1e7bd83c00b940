import os
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", max_examples=40, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")
# The hub's client overflows on a wait of over 24 days, which some set to mean "for ever".
os.environ["HF_HUB_ETAG_TIMEOUT"] = "300"


@pytest.fixture(scope="session")
def real_data():
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the real eye sets (../shared/data) are not here")
    return folder


@pytest.fixture(scope="session")
def portrait():
    """Makes a rendered picture of a wide-open eye, or of a whole face, with its labels and limbus centres."""
    import numpy as np

    from keras_iris.renderer.anatomy import EYE_SPACING, Anatomy, Gaze, Lid, Tones
    from keras_iris.renderer.canvas import Canvas, Dice
    from keras_iris.renderer.scene import paint_face

    def make(shape=(240, 320), centre=(170.0, 115.0), radius=55.0, closed=False, seed=0):
        canvas = Canvas.blank(*shape, np.eye(2) * radius, np.array(centre), Dice(seed))
        lids = [Lid(2.4, 0.15, 0.1, 0.5 if closed else apex, 0, 0.9) for apex in (-0.85, 1.0)]
        eye = Anatomy(Tones(True, 0.7, 0.75, 0.42, 0.08, 0.2), Gaze(0, 0, 0, 1, 1, 0.38, (0, 0)), *lids, closed)
        paint_face(canvas, eye)
        image = (np.clip(canvas.tone + canvas.shine, 0, 1) * 255).astype(np.uint8)
        return image, canvas.maps["mask"] > 0.5, [centre, (centre[0] + EYE_SPACING * radius, centre[1])]

    return make


@pytest.fixture(scope="session")
def drawn():
    """Gives 320x240 pictures that release 0.2.1 rendered. Floors on them do not move with the renderer's dice."""
    import numpy as np
    from PIL import Image

    def pictures(name):
        return np.array(Image.open(Path(__file__).parent / f"drawn/{name}.webp").convert("L")).reshape(-1, 240, 320)

    return pictures


@pytest.fixture(scope="session")
def rendered_set(tmp_path_factory):
    """A small dataset on disk."""
    from keras_iris.data.rendered import render_dataset

    folder = tmp_path_factory.mktemp("sets") / "eyes"
    render_dataset(folder, 60, seed=7, size=192)
    return folder


@pytest.fixture(scope="module")
def small_irunet():
    """Makes a new irunet-mobile one level deep. It has every kind of layer, and compiles far sooner."""
    from keras_iris.models.irunet import PRESETS

    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(PRESETS, "irunet-mobile", replace(PRESETS["irunet-mobile"], widths=(8,), bottleneck_width=8))
        yield


@pytest.fixture
def few_scenes(monkeypatch):
    """Of the rendered ones, on which fine-tuning says what changed."""
    monkeypatch.setattr("keras_iris.training.before_after.RENDERED_SCENES", 6)
