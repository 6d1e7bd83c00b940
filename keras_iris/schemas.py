"""TOML tables into the dataclasses that describe them, with errors that a user can act on."""

import difflib
import json
from collections.abc import Iterable
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any, TypeVar

from keras_iris.errors import InputError

Schema = TypeVar("Schema")
STRICT = {"extra": "forbid", "strict": True}
"""For a dataclass's `__pydantic_config__`: no unknown keys, and no "3" for 3."""


def validated(schema: type[Schema], table: dict[str, Any], path: Path) -> Schema:
    from pydantic import TypeAdapter, ValidationError  # Slow to import, and most commands read no TOML.

    try:
        # As JSON, because in strict mode only its arrays and objects stand for tuples and dataclasses.
        return TypeAdapter(schema).validate_json(json.dumps(table, default=str))
    except ValidationError as errors:
        error = errors.errors()[0]
        *tables, key = map(str, error["loc"] or ("",))
        place = f"{key} in [{tables[0]}]" if tables else key
        if error["type"] == "unexpected_keyword_argument":
            reason = f"unknown key {place}; {suggestion(key, _keys(schema, tables))}"
        elif error["type"] == "value_error":
            reason = str(error["ctx"]["error"])
        else:
            reason = f"{place}{error['msg'].removeprefix('Input')}, not {error['input']!r}".removeprefix(" ")
        raise InputError(f"{path}: {reason}") from errors


def suggestion(word: str, choices: Iterable[str]) -> str:
    choices = list(choices)
    close = difflib.get_close_matches(word.lower(), choices, n=1)
    return f"did you mean {close[0]}?" if close else f"use one of {', '.join(choices)}"


def _keys(schema: Any, tables: list[str]) -> list[str]:
    for name in tables:
        schema = next(field.type for field in fields(schema) if field.name == name)
    return [field.name for field in fields(schema)] if is_dataclass(schema) else []
