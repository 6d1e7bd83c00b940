"""`keras-iris segment` on a clip and on ten times as much, against decoding and tracking alone. Needs two idle cores.

python benchmarks/videos.py CLIP [REPEATS]
"""

import sys
import tempfile
from pathlib import Path

import av
from commands import SEGMENT, timed

from keras_iris import Video

DECODE_AND_TRACK = "import sys, keras_iris; sum(1 for _ in keras_iris.Segmenter().track(sys.argv[1]))"


def repeated(clip: str, times: int, path: Path) -> Path:
    """The same packets again and again, so that nothing is encoded anew."""
    with av.open(path, "w") as target:
        stream, offset = None, 0
        for _ in range(times):
            with av.open(clip) as source:
                stream = stream or target.add_stream_from_template(source.streams.video[0])
                for packet in filter(lambda packet: packet.size, source.demux(video=0)):
                    packet.pts, packet.dts, packet.stream = packet.pts + offset, packet.dts + offset, stream
                    target.mux(packet)
                offset += source.streams.video[0].duration
    return path


def main(clip: str, repeats: str = "5") -> None:
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        for times in (int(repeats), 10 * int(repeats)):
            video = repeated(clip, times, scratch / f"{times}.mp4")
            floor = timed(sys.executable, "-c", DECODE_AND_TRACK, video)[0]
            seconds, megabytes = timed(*SEGMENT, video, "--out", scratch / str(times))
            ratio = f"{seconds / floor:.2f} times decoding and tracking alone"
            print(f"{Video(video).frame_count} frames: {seconds:.1f} s, {ratio}, in {megabytes:.0f} MB")
        videos = [repeated(clip, 2 * int(repeats), scratch / f"copy-{number}.mp4") for number in range(4)]
        one, two = (timed(*SEGMENT, *videos, "--out", scratch / f"on-{cores}", cores=cores)[0] for cores in (1, 2))
        print(f"Four videos: {two:.1f} s on two cores, {one / two:.2f} times the rate of one")


if __name__ == "__main__":
    main(*sys.argv[1:])
