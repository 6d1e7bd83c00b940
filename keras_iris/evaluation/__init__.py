"""How well a segmenter matches labels."""
