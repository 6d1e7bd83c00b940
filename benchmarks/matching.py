"""Iris codes against open-iris's encoder and matcher, on our segmentation, on one core.

python benchmarks/matching.py PICTURE...
"""

import os

os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})  # before any library counts the cores

import sys
import timeit
import tracemalloc
from collections.abc import Callable

import iris
import numpy as np

from keras_iris import Segmenter, matching, read_image
from keras_iris.measures import unwrap

STORED = 100_000


def mean_seconds(run: Callable[[], object], count: int) -> float:
    run()
    return timeit.timeit(run, number=count) / count


def main(paths: list[str]) -> None:
    segmenter, images = Segmenter(), [read_image(path) for path in paths]
    bank, encoder, matcher = iris.ConvFilterBank(), iris.IrisEncoder(), iris.HammingDistanceMatcher()
    strips = [unwrap(image, segmenter.segment(image), 128, 512) for image in images]
    strips = [iris.NormalizedIris(normalized_image=s.strip.astype(np.uint8), normalized_mask=s.mask) for s in strips]

    def our_codes() -> list[matching.Code]:
        return [matching.encode(image, segmenter.segment(image)) for image in images]

    def their_codes() -> list[iris.IrisTemplate]:
        return [encoder(bank(strip)) for strip in strips]

    ours, theirs = (1000 * mean_seconds(run, count) / len(paths) for run, count in ((our_codes, 100), (their_codes, 3)))
    print(f"Picture to code: {ours:.2f} ms. open-iris, from strip to code: {theirs:.0f} ms, {theirs / ours:.0f} times")
    codes, templates = our_codes(), their_codes()
    theirs = mean_seconds(lambda: matcher.run(templates[0], templates[-1]), 200)
    for count in (STORED // 10, STORED):
        tracemalloc.start()
        stored = [matching.Code(codes[index % len(codes)].packed.copy()) for index in range(count)]
        matching.distances(codes[:1], stored)
        megabytes = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        ours = mean_seconds(lambda stored=stored: matching.distances(codes[:1], stored), 2) / count
        rates = f"{1e6 * ours:.1f} µs a pair in {megabytes:.0f} MB. open-iris: {1e6 * theirs:.0f} µs"
        print(f"Against {count} codes: {rates}, {theirs / ours:.0f} times")


if __name__ == "__main__":
    main(sys.argv[1:])
