import numpy as np
import pytest

from keras_iris import Segmenter
from keras_iris.data.rendered import RenderedSample
from keras_iris.evaluation.intervals import mean_interval
from keras_iris.progress import SILENT
from keras_iris.recipe import Gate
from keras_iris.runtime.spec import MAPS, SCORES
from keras_iris.validation.comparison import Pair, compare
from keras_iris.validation.evidence import Case
from keras_iris.validation.finders import SegmenterFinder
from keras_iris.validation.gate import judge_pairs


def pair(drop=0.0, lost=False, labelled=True, found=True, hit=None, **others):
    before, after = {"found": float(found)}, {"found": float(not lost)}
    if labelled:
        before["mask_iou"], after["mask_iou"] = 0.9, 0.0 if lost else 0.9 - drop
    if hit is not None:
        before["hit"], after["hit"] = 1.0, float(hit)
    return Pair(None, before, after, lost, **others)


BARE = pair(labelled=False)
CASES = {
    "a small drop": ([pair(0.004)] * 50, []),
    "one lost eye in a small set": ([pair()] * 19 + [pair(lost=True)], []),
    "one disagreement": ([pair(agreement={"mask": 1})] * 19 + [pair(agreement={"mask": 0})], []),
    "too few labels to count": ([BARE] * 17 + [pair(0.02)] * 3, []),
    "a steady drop": ([pair(0.006)] * 50, ["Mean mask IoU"]),
    "a few harmed": ([pair()] * 97 + [pair(0.06)] * 3, ["in 3 of the 100"]),
    "two lost": ([BARE] * 98 + [pair(lost=True, labelled=False)] * 2, ["lost in 2"]),
    "two invented": ([BARE] * 98 + [pair(labelled=False, found=False, invented=True)] * 2, ["invented in 2"]),
    "fewer hits": ([pair(hit=True)] * 48 + [pair(hit=False)] * 2, ["100.0% to 96.0%"]),
    "poor agreement, though labelled": ([pair(agreement={"pupil": 0.94})] * 20, ["pupil agreement is 0.940"]),
    "a tenth far off": ([pair(agreement={"limbus": 1})] * 36 + [pair(agreement={"limbus": 0.7})] * 4, ["4 of 40"]),
    "a steady shift": ([pair(shifts={"limbus": 0.03})] * 20, ["limbus shift is 0.030"]),
    "another openness": ([pair(changes={"openness": 0.2})] * 20, ["openness changes"]),
}


@pytest.mark.parametrize("case", CASES)
def test_the_default_gate(case):
    pairs, expected = CASES[case]
    judgement = judge_pairs(pairs, Gate())
    assert judgement.outcome == ("failed" if expected else "passed")
    assert all(words in reason for words, reason in zip(expected, judgement.reasons, strict=True))


@pytest.mark.parametrize("pairs", [[], [pair()] * 19, [pair()] * 9 + [pair(found=False)] * 50])
def test_too_few_to_judge(pairs):
    assert judge_pairs(pairs, Gate()).outcome == "too few to judge"


def test_limits_can_be_set():
    assert judge_pairs([pair(0.006)] * 50, Gate(mean_iou_drop=0.01)).outcome == "passed"


@pytest.mark.parametrize("name", ["mask", "pupil", "exposed_iris", "opening"])
def test_an_output_that_is_half_erased_fails_without_labels(name):
    sound = Segmenter().network

    def damaged(window):
        logits = sound(window)
        logits[: -len(SCORES)].reshape(64, 64, -1)[:, :32, MAPS.index(name)] = -9
        return logits

    damaged.spec = sound.spec
    samples = [RenderedSample(str(i), None, identity=str(i), seed=0, index=i, size=160) for i in range(20)]
    finders = [(SegmenterFinder(sound), SegmenterFinder(damaged))]
    (pairs,) = compare(finders, [Case(sample, unseen=False) for sample in samples], SILENT)
    assert any(f"Median {name} agreement" in reason for reason in judge_pairs(pairs, Gate()).reasons)


def test_the_interval_is_as_wide_as_theory_says_for_pictures_and_for_subjects():
    means = np.random.default_rng(0).normal(size=30)
    differences, subjects = means.repeat(25), [str(subject) for subject in np.arange(30).repeat(25)]
    for names, unit, count in ((subjects, "subjects", 30), ([None] * 750, "pictures", 750)):
        interval, resampled = mean_interval(differences, names)
        assert (np.ptp(interval), resampled) == (pytest.approx(3.92 * means.std() / count**0.5, rel=0.1), unit)
