"""A page for looking through many overlays, the worst first."""

import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from keras_iris.files import written_whole


class Card(NamedTuple):
    rank: float
    """The lowest comes first."""
    name: str
    kind: str
    """What the page can filter by."""
    caption: str
    picture: str = ""
    """Relative to the page."""


def write_review(path: Path, heading: str, cards: Iterable[Card]) -> None:
    rows = [(*card[1:4], quote(os.fsencode(card.picture.replace(os.sep, "/")))) for card in sorted(cards)]
    # The page sets names as text, and with no "<" in the data none can end its script.
    data = json.dumps({"heading": heading, "cards": rows}).replace("<", "\\u003c")
    with written_whole(path) as partial:
        partial.write_text(Path(__file__).with_name("page.html").read_text("utf-8").replace("DATA", data), "utf-8")
