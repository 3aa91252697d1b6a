"""The images that a page carries."""

import base64
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from navcheck.runs.store.disk import file_inside

# Past this a browser is slow to open the page, so later screenshots are named and not embedded.
EMBEDDED_BYTES = 100_000_000
_SIGNATURES = {b"\x89PNG\r\n\x1a\n": "image/png", b"\xff\xd8\xff": "image/jpeg"}


class Screenshots:
    """The images to embed, up to a limit, so add the most important first. Only those in the folder are read."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._embedded: dict[Path, tuple[str, str]] = {}
        self._room = EMBEDDED_BYTES

    def add(self, name: str | None) -> dict[str, Any] | None:
        """The file's name, and the id of the element that holds it if one does."""
        if not name:
            return None
        path = file_inside(self._folder, name)
        if path and path not in self._embedded:
            with suppress(OSError):
                self._embed(path)
        return {"file": name, "element": self._embedded[path][0] if path in self._embedded else None}

    def _embed(self, path: Path) -> None:
        with path.open("rb") as file:
            start = file.read(8)
        kind = next((kind for signature, kind in _SIGNATURES.items() if start.startswith(signature)), None)
        size = path.stat().st_size
        if kind and size <= self._room:
            self._room -= size
            self._embedded[path] = (f"image-{len(self._embedded)}", kind)

    def __iter__(self) -> Iterator[tuple[str, str]]:
        """Element id and data URL, with one image in memory at a time."""
        for path, (element, kind) in self._embedded.items():
            yield element, f"data:{kind};base64,{base64.b64encode(path.read_bytes()).decode()}"
