"""Writes a file whole or not at all, so that a crash, a full disk or a second command loses nothing."""

import os
import re
import secrets
import stat
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path

from navcheck.model.errors import NavcheckError
from navcheck.project.files.text import display_name

# Such a name stands for a file that is open already. Whoever holds it would never see a replacement.
_OPEN_DESCRIPTOR = re.compile(r"/dev/(stdout$|stderr$|fd/)|/proc/\w+/fd/")


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn the system's refusal into an error that names the file."""
    try:
        yield
    except OSError as error:
        raise NavcheckError(f"Cannot write {display_name(path)}: {error.strerror}.") from None


def is_ordinary_file(path: Path) -> bool:
    """False for a pipe or a device, and for /dev/stdout even where the shell has sent that to a file."""
    return path.is_file() and not _OPEN_DESCRIPTOR.match(str(path))


def refuse_to_overwrite(path: Path) -> None:
    if os.path.lexists(path):
        raise NavcheckError(f"{display_name(path)} already exists, and may hold someone's work. Name another file.")


def write_file(path: Path, pieces: Iterable[bytes], *, new: bool = False, private: bool = False) -> None:
    """Write a file atomically. It keeps its mode and owner, and a symlink goes on pointing to it.

    A `new` file never replaces another, even one that appears meanwhile. Only its owner can read a `private` one.
    A pipe or device is written to directly.
    """
    with writing(path):
        if new:
            refuse_to_overwrite(path)
        old = None
        with suppress(FileNotFoundError):
            old = path.stat()
        if old and not is_ordinary_file(path):
            with path.open("ab") as file:
                file.writelines(pieces)
            return
        target = Path(os.path.realpath(path))
        target.parent.mkdir(parents=True, exist_ok=True)
        # Hidden, so that one which a kill leaves behind is never read as cases.
        draft = target.with_name(f".navcheck-{secrets.token_hex(8)}")
        mode = 0o600 if private or old else 0o666
        try:
            with open(draft, "xb", opener=partial(os.open, mode=mode)) as file:
                file.writelines(pieces)
                if old:
                    _take_over(file.fileno(), old, mode if private else stat.S_IMODE(old.st_mode))
                    file.flush()
                    os.fsync(file.fileno())
            if new:
                _claim(path)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def _take_over(descriptor: int, old: os.stat_result, mode: int) -> None:
    # Only root may give a file away, and some systems have neither owners nor modes.
    for owner in ((-1, old.st_gid), (old.st_uid, -1)):
        with suppress(OSError, AttributeError):
            os.fchown(descriptor, *owner)
    with suppress(OSError, AttributeError):
        os.fchmod(descriptor, mode)


def _claim(path: Path) -> None:
    """Take a name that must be free. Of two commands that want it, only one succeeds."""
    try:
        path.touch(exist_ok=False)
    except FileExistsError:
        refuse_to_overwrite(path)
        raise


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Wait until no other command is editing the file, and keep others waiting. Read and write it inside the block.

    The lock is on its folder, because the file itself is replaced, and may not exist yet.
    """
    with ExitStack() as stack:
        # Windows has no such lock.
        with writing(path), suppress(ImportError):
            import fcntl

            folder = Path(os.path.realpath(path)).parent
            folder.mkdir(parents=True, exist_ok=True)
            descriptor = os.open(folder, os.O_RDONLY)
            stack.callback(os.close, descriptor)
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
