"""A user's file as text."""

from pathlib import Path

from ftfy import guess_bytes

from navcheck.model import limits
from navcheck.model.errors import InputError


def read_bytes(path: Path, name: str, limit: int = limits.FILE_BYTES) -> bytes:
    try:
        with path.open("rb") as file:
            # Read in pieces: a pipe has no size to ask for, and one read of `limit` bytes reserves them all.
            data = bytearray()
            while len(data) <= limit and (piece := file.read(limits.MEGABYTE)):
                data += piece
    except OSError as error:
        raise InputError([f"{name}: cannot be read: {error.strerror}"]) from None
    if len(data) > limit:
        raise InputError([f"{name}: larger than the limit of {limit // limits.MEGABYTE} MB"])
    return bytes(data)


def read_text(path: Path, name: str) -> str:
    """Read a file as UTF-16 if it has that byte order mark, else as UTF-8, else as Windows-1252.

    All line endings become newlines.
    """
    try:
        text, _ = guess_bytes(read_bytes(path, name))
    except UnicodeDecodeError as error:
        raise InputError([f"{name}: not whole {error.encoding} text ({error.reason}). Save it as UTF-8."]) from None
    if "\0" in text:
        raise InputError([f"{name}: not a text file. Save it as UTF-8 text."])
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def display_name(path: Path) -> str:
    """A path as the user would type it from here."""
    absolute, here = path.absolute(), Path.cwd()
    return absolute.relative_to(here).as_posix() if absolute.is_relative_to(here) else str(path)
