import pytest

from keras_iris.recipe import Gate
from keras_iris.validation.comparison import Pair
from keras_iris.validation.gate import failures


def pair(drop=0.0, lost=False, agreement=1.0, labelled=True):
    before, after = {"found": 1.0}, {"found": float(not lost)}
    if labelled:
        before["mask_iou"], after["mask_iou"] = 0.9, 0.0 if lost else 0.9 - drop
    return Pair(None, before, after, agreement, {}, 1.0)


CASES = {
    "a small drop": ([pair(0.004)] * 50, []),
    "one lost eye in a small set": ([pair()] * 5 + [pair(lost=True)], []),
    "one disagreement in two": ([pair(labelled=False), pair(agreement=0, labelled=False)], []),
    "a steady drop": ([pair(0.006)] * 50, ["Mean mask IoU"]),
    "a few harmed": ([pair()] * 97 + [pair(0.06)] * 3, ["in 3 of the 100"]),
    "two lost": ([pair(labelled=False)] * 98 + [pair(lost=True, labelled=False)] * 2, ["2 of 100 eyes"]),
    "poor agreement": ([pair(agreement=0.94, labelled=False)] * 9, ["agreement is 0.940"]),
    "nothing to judge by": ([], ["too few"]),
}


@pytest.mark.parametrize("case", CASES)
def test_the_default_gate(case):
    pairs, expected = CASES[case]
    reasons = failures(pairs, Gate())
    assert len(reasons) == len(expected)
    assert all(words in reason for words, reason in zip(expected, reasons, strict=True))


def test_limits_can_be_set():
    assert failures([pair(0.006)] * 50, Gate(mean_iou_drop=0.01)) == []
