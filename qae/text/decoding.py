"""Opening users' text files, gzipped or not."""

import gzip
import io
from pathlib import Path
from typing import IO, cast
from weakref import WeakValueDictionary

import chardet

from qae.errors import QaeError
from qae.text.limits import MAX_ANNOTATED, MAX_COMPRESSION, MAX_RECORD

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
_BLOCK = 1 << 16
_open_files: WeakValueDictionary[Path, IO[bytes]] = WeakValueDictionary()


class _BoundedGzip(gzip.GzipFile):
    def read(self, size: int | None = -1) -> bytes:
        return self._checked(super().read(size))

    def read1(self, size: int = -1) -> bytes:
        return self._checked(super().read1(size))

    def _checked(self, data: bytes) -> bytes:
        assert self.myfileobj is not None
        if self.tell() > max(MAX_RECORD, MAX_COMPRESSION * self.myfileobj.tell()):
            raise QaeError(f"it unpacks to over {MAX_COMPRESSION} times its size, the limit")
        return data


def open_bytes(path: Path) -> IO[bytes]:
    stream = _BoundedGzip(path) if path.suffix.lower() == ".gz" else path.open("rb")
    _open_files[path] = getattr(stream, "myfileobj", cast(IO[bytes], stream))
    return cast(IO[bytes], stream)


def bytes_read(path: Path) -> int:
    """How far into a file its reader has come, for progress bars."""
    stream = _open_files.get(path)
    return 0 if stream is None or stream.closed else stream.tell()


def open_text(path: Path) -> IO[str]:
    """A stream of the file's text, with its line ends as they are."""
    with open_bytes(path) as stream:
        # Plain ASCII says nothing about the encoding, so chardet gets the first lines that are not.
        blocks = iter(lambda: stream.read(_BLOCK) + stream.readline(_BLOCK), b"")
        sample = next((block for block in blocks if not block.isascii() or b"\0" in block), b"")
    encoding = chardet.detect(sample, include_encodings=_ENCODINGS)["encoding"]
    if encoding is None:
        raise QaeError("it is a binary file, not text")
    return io.TextIOWrapper(open_bytes(path), encoding=encoding, errors="replace", newline="")


def read_text(path: Path, limit: int = MAX_ANNOTATED) -> str:
    """A whole file, of at most `limit` bytes."""
    try:
        if path.stat().st_size > limit:
            raise QaeError(f"it is over {limit:,} bytes, the limit for such a file")
        with open_text(path) as stream:
            return "".join(iter(lambda: stream.read(_BLOCK), ""))
    except (QaeError, EOFError, gzip.BadGzipFile) as error:
        raise QaeError(f"Cannot read {path}: {error}.") from error
