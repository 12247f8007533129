"""Types files: event types as TOML, to write by hand, share or keep under version control."""

import re
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import tomli_w

from qae.errors import QaeError
from qae.records import EventType
from qae.text.decoding import read_text
from qae.text.limits import MAX_TOML

_EXAMPLE = 'Each type is a table: [types."Cyber attack"], then keywords = ["hack", "data breach"].'


def split_list(typed: str) -> list[str]:
    """Keywords or roles, as a person types several on a line."""
    return [item.strip() for item in re.split(r"[,;\n]", typed) if item.strip()]


def read_toml(path: Path) -> dict[str, Any]:
    if not path.is_file():
        raise QaeError(f"There is no file {path}.")
    try:
        return tomllib.loads(read_text(path, MAX_TOML))
    except tomllib.TOMLDecodeError as error:
        raise QaeError(f"{path} is not valid TOML: {error}.") from error


def read_types(path: Path) -> list[EventType]:
    """A type that names no roles has none here, so that the caller can tell."""
    tables = {key.lower(): value for key, value in read_toml(path).items()}.get("types")
    if not isinstance(tables, dict) or not tables:
        raise QaeError(f"{path} defines no types. {_EXAMPLE}")
    return [_type(f"{path}, type {name!r}", name, table) for name, table in tables.items()]


def _type(where: str, name: str, table: Any) -> EventType:
    if not isinstance(table, dict):
        raise QaeError(f"{where} is not a table. {_EXAMPLE}")
    fields = {key.lower(): value for key, value in table.items()}
    if unknown := fields.keys() - {"description", "keywords", "roles"}:
        raise QaeError(
            f"{where} has the key {min(unknown)!r}. The keys are description, keywords and roles, "
            "and a name with a dot in it needs quotes."
        )

    def listed(key: str) -> tuple[str, ...]:
        value = fields.get(key, [])
        value = split_list(value) if isinstance(value, str) else value
        if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
            raise QaeError(f"{where}: {key} must be a list of quoted words.")
        return tuple(value)

    if not isinstance(description := fields.get("description", ""), str):
        raise QaeError(f"{where}: description must be quoted text.")
    return EventType(name.strip(), description, listed("keywords"), listed("roles"))


def as_toml(types: Iterable[EventType]) -> str:
    tables = {t.name: {"description": t.description, "keywords": t.keywords, "roles": t.roles} for t in types}
    return tomli_w.dumps({"types": {name: {k: v for k, v in table.items() if v} for name, table in tables.items()}})
