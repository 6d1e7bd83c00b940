"""Converted models against their float parent: the comparison, the gate and the report."""
