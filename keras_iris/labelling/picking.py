"""Which pictures and frames to label: evenly spaced ones, which cover each person, session and stretch of a video."""

import contextlib
from collections.abc import Callable, Iterator, Sequence

from numpy.typing import NDArray

from keras_iris.batch.jobs import Job
from keras_iris.data.audit import pixel_hash
from keras_iris.data.images import read_image
from keras_iris.data.subjects import frame_name
from keras_iris.data.video import Video
from keras_iris.errors import InputError
from keras_iris.progress import Progress


def picked(jobs: Sequence[Job], count: int, progress: Progress) -> Iterator[tuple[str, NDArray]]:
    """At most `count` different pictures, each with a name. Files that cannot be read are told of and passed over."""
    lengths = [_length(job) for job in jobs]
    total, first, seen = sum(lengths), 0, set()
    count = min(count, total)
    wanted = {(2 * index + 1) * total // (2 * count) for index in range(count)}
    owed = 0  # A copy or a bad file passes its turn to the next picture.
    for job, length in zip(jobs, lengths, strict=True):
        places = range(first, first := first + length)
        if not (owed or wanted.intersection(places)) and length:
            continue
        owed += not job.is_video and places[0] in wanted
        try:
            for place, (name, pixels) in enumerate(_pictures(job), places.start):
                owed += job.is_video and place in wanted
                if owed and (fingerprint := pixel_hash(image := pixels())) not in seen:
                    seen.add(fingerprint)
                    owed -= 1
                    yield name, image
        except InputError as error:
            progress.say(str(error))


def _pictures(job: Job) -> Iterator[tuple[str, Callable[[], NDArray]]]:
    if job.is_video:
        yield from ((frame_name(job.name, number), frame.colour) for number, frame in Video(job.path).numbered())
    else:
        yield job.name, lambda: read_image(job.path)


def _length(job: Job) -> int:
    """By decoding, as a header's count is only a guess."""
    length = 0
    with contextlib.suppress(InputError):  # It is told when the file is read again.
        for _ in _pictures(job):
            length += 1
    return length
