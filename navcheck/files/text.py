"""A user's file as text."""

from pathlib import Path

from bs4.dammit import UnicodeDammit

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
    """Whatever a byte order mark says, else UTF-8, else Windows-1252. Line ends become newlines."""
    data = read_bytes(path, name)
    text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup if data else ""
    if text is None or "\0" in text:
        raise InputError([f"{name}: not a text file. Save it as UTF-8 text."])
    return text.replace("\r\n", "\n").replace("\r", "\n")


def display_name(path: Path) -> str:
    """A path as the user would type it from here."""
    absolute, here = path.absolute(), Path.cwd()
    return absolute.relative_to(here).as_posix() if absolute.is_relative_to(here) else str(path)
