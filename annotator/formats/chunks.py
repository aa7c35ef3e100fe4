"""A file that is stored in pieces, as a seekable file with one piece in memory."""

import errno
import io
from collections.abc import Callable
from typing import IO, Any


class _Chunks(io.RawIOBase):
    def __init__(self, size: int, chunk_size: int, fetch: Callable[[int], bytes]) -> None:
        self.size, self.chunk_size, self.fetch = size, chunk_size, fetch
        self.position = 0
        self.held_number: int | None = None
        self.held = b""

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        position = offset + {io.SEEK_SET: 0, io.SEEK_CUR: self.position, io.SEEK_END: self.size}[whence]
        if position < 0:
            raise OSError(errno.EINVAL, "The position is before the start of the file.")
        self.position = position
        return position

    def readinto(self, buffer: Any) -> int:
        if self.position >= self.size:
            return 0
        number, start = divmod(self.position, self.chunk_size)
        if self.held_number != number:
            self.held_number, self.held = number, self.fetch(number)
        part = self.held[start : start + len(buffer)]
        buffer[: len(part)] = part
        self.position += len(part)
        return len(part)


def open_chunks(size: int, chunk_size: int, fetch: Callable[[int], bytes]) -> IO[bytes]:
    """`fetch` gives a piece by its number, from 0."""
    return io.BufferedReader(_Chunks(size, chunk_size, fetch), 64 * 1024)
