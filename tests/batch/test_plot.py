import numpy as np
import pytest
from PIL import Image

from keras_iris.batch.plot import Panel, write_plot


@pytest.mark.parametrize("count", [101, 500_001])
def test_the_line_rises_with_its_values_and_breaks_under_the_shade(tmp_path, count):
    times = np.linspace(0, 10, count)
    values = np.where((times > 4) & (times < 5), np.nan, 30 + times)
    write_plot(tmp_path / "plot.png", [Panel("rising", times, values, [(4, 5)])])
    red, _, blue = np.asarray(Image.open(tmp_path / "plot.png")).astype(int).transpose(2, 0, 1)
    (y, x), shaded = np.nonzero(blue > red + 60), np.flatnonzero((red > blue + 60).any(axis=0))
    assert np.corrcoef(x, y)[0, 1] < -0.999
    assert (shaded[[0, -1]] - x.min()) / np.ptp(x) == pytest.approx([0.4, 0.5], abs=0.005)
    assert not np.isin(x, shaded[3:-3]).any()


def test_one_frame_without_a_pupil_still_gets_a_panel_for_each_eye(tmp_path):
    write_plot(tmp_path / "plot.png", [Panel("empty", np.zeros(1), np.full(1, np.nan), [])] * 2)
    assert Image.open(tmp_path / "plot.png").size == (1000, 600)
