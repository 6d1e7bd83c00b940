import numpy as np
import pytest
from sklearn import metrics

from keras_iris import Ellipse
from keras_iris.data.sample import Point
from keras_iris.evaluation.metrics import hausdorff, region_scores
from keras_iris.evaluation.scoring import Evaluation, score
from keras_iris.labels import Labels


@pytest.mark.parametrize("seed", range(5))
def test_scores_match_scikit_learn(seed):
    truth, found = np.random.default_rng(seed).random((2, 20, 30)) < 0.3
    scores, flat = region_scores(truth, found), (truth.ravel(), found.ravel())
    assert scores["iou"] == pytest.approx(metrics.jaccard_score(*flat))
    assert scores["dice"] == pytest.approx(metrics.f1_score(*flat))
    assert scores["e1"] == pytest.approx(1 - metrics.accuracy_score(*flat))
    assert scores["e2"] == pytest.approx(1 - metrics.balanced_accuracy_score(*flat))


def test_hausdorff_and_shift_of_two_circles():
    first, second = Ellipse(50, 50, 30, 30, 0), Ellipse(54, 50, 20, 20, 0)
    assert hausdorff(first.fill((100, 100)), second.fill((100, 100))) == pytest.approx(14, abs=0.8)
    assert first.gap(second) == pytest.approx(14)


def test_a_miss_counts_against_every_measure():
    label = Ellipse(20, 15, 8, 8, 0).fill((30, 40)) * np.uint8(255)
    missed = score([], Labels(pupil=label), Point(20, 15, 3))
    assert [missed[name] for name in ("pupil_iou", "pupil_ok", "hit", "pupil_hausdorff")] == [0, 0, 0, 50 / 40]
    assert Evaluation({"a": missed, "b": {"pupil_iou": 1.0}}).means["pupil_iou"] == 0.5


def test_an_eyeless_picture_earns_no_iou():
    assert score([], Labels(mask=np.zeros((9, 9), np.uint8))) == {"found": 0, "false_eye": 0}
