"""A user's file as text."""

from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from pathlib import Path

from bs4 import UnicodeDammit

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


def decode(data: bytes) -> str:
    """Bytes as text: by their byte order mark, else as UTF-8, else as Windows-1252."""
    if data in (b"", BOM_UTF8, BOM_UTF16_LE, BOM_UTF16_BE):
        return ""  # An empty file, which the library would take for a failure.
    # Libraries that guess by statistics misread short files. Latin-1 takes any byte, so this one never has to guess.
    return UnicodeDammit(data, user_encodings=["utf-8", "windows-1252", "latin-1"]).unicode_markup or ""


def read_text(path: Path, name: str) -> str:
    """A file's text, with every line ending as a newline."""
    text = decode(read_bytes(path, name))
    if "\0" in text:
        raise InputError([f"{name}: not a text file. Save it as UTF-8 text."])
    return text.replace("\r\n", "\n").replace("\r", "\n")


def display_name(path: Path) -> str:
    """A path as the user would type it from here."""
    absolute, here = path.absolute(), Path.cwd()
    return absolute.relative_to(here).as_posix() if absolute.is_relative_to(here) else str(path)
