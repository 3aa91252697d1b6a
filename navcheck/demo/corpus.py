"""Where the demo's own cases lie."""

from pathlib import Path

_PACKAGE = Path(__file__).parent.parent

# A wheel carries them inside the package; a checkout has them beside it.
CORPUS = _PACKAGE / "_corpus" if (_PACKAGE / "_corpus").is_dir() else _PACKAGE.parent
