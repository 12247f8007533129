"""What a corpus file needs before it is read: a size within the limits, and its format's library."""

import importlib
import zipfile
from pathlib import Path
from typing import Any

from qae.errors import QaeError

MAX_DOCUMENT = 5_000_000
"""Characters: about ten novels."""
MAX_RECORD = 20_000_000
MAX_OBJECT = 500_000_000
"""Characters in a line or cell, or in an HTML page with its markup."""
MAX_ANNOTATED = 1_000_000_000
"""Bytes in a file of annotated data, which is read whole."""
MAX_TOML = 2_000_000
"""Bytes in a types file or type map."""
MAX_UNPACKED = 2_000_000_000
"""Bytes in an .xlsx or .docx once unzipped."""
MAX_COMPRESSION = 200
"""Text gzips about 4 to 1. A file that unpacks to this many times its size is not a corpus."""


def check_archive(path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
    if unpacked > min(MAX_UNPACKED, max(MAX_RECORD, MAX_COMPRESSION * path.stat().st_size)):
        raise QaeError(f"it unpacks to {unpacked:,} bytes, past the limit of 2 GB or {MAX_COMPRESSION} times its size")


def extra(module: str, name: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        needed = module.partition(".")[0]
        raise QaeError(
            f"reading it needs {needed}. Reinstall qae with its `{name}` extra: pip install '.[{name}]'"
        ) from error
