"""Files, folders and videos in; results.jsonl, masks and overlays out."""

from keras_iris.batch.folder import Summary, segment_files
from keras_iris.batch.options import Options
from keras_iris.batch.tables import to_dataframe

__all__ = ["Options", "Summary", "segment_files", "to_dataframe"]
