"""Reads and validates navcheck.toml."""

from pathlib import Path

from navcheck.model.validation import validate
from navcheck.project.config.schema import Config
from navcheck.project.files.documents import read_toml
from navcheck.project.files.text import display_name

DEFAULT_PATH = Path("navcheck.toml")


def read_config(path: Path) -> Config:
    """Read a config file, leaving `${NAME}` unexpanded. It is filled in later, only in the parts that are used."""
    return validate(Config, read_toml(path), display_name(path), show_values=False)
