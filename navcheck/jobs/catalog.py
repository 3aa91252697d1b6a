"""Import a catalog from a dashboard product."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from navcheck.files.documents import read_json
from navcheck.files.text import display_name, read_text
from navcheck.model.catalog import Catalog
from navcheck.model.errors import NavcheckError
from navcheck.model.validation import explain
from navcheck.products import get_product
from navcheck.products.base import SiteApi
from navcheck.project.project import Project
from navcheck.project.site_api import api_for

T = TypeVar("T")

_NEVER_READ = {"artifacts", "node_modules", "venv", "cases", "smoke_subset"}


@dataclass
class _Source:
    paths: Sequence[Path]
    own_catalog: Path
    api: SiteApi
    tell: Callable[[str], None]

    def _found(self, suffixes: Sequence[str], within: str) -> Iterator[tuple[str, Path]]:
        for path in self.paths:
            if not path.is_dir():
                yield path.name, path
                continue
            folder = path / within if (path / within).is_dir() else path
            for file in sorted(folder.rglob("*")):
                parts = file.relative_to(folder).parts
                # Inside the product's own folder, any name may be a board's.
                skipped = any(
                    part.startswith(".") or (part in _NEVER_READ and folder == path and folder.name != within)
                    for part in parts
                )
                if file.suffix.lower() in suffixes and not skipped and file.resolve() != self.own_catalog.resolve():
                    yield "/".join(parts), file

    def files(self, *suffixes: str, within: str = "") -> Iterator[tuple[str, str]]:
        return self._read_each(self._found(suffixes, within), lambda file: read_text(file, display_name(file)))

    def documents(self) -> Iterator[tuple[str, Any]]:
        return self._read_each(self._found([".json"], ""), read_json)

    def _read_each(self, found: Iterator[tuple[str, Path]], read: Callable[[Path], T]) -> Iterator[tuple[str, T]]:
        """Read each file. An unreadable one is skipped with a warning, unless the user named it directly."""
        for name, file in found:
            try:
                content = read(file)
            except NavcheckError as error:
                if file in self.paths:
                    raise
                self.warn(f"{str(error).rstrip('.')}. The file was left out.")
            else:
                yield name, content

    def warn(self, message: str) -> None:
        self.tell(message)


def catalog_file(project: Project) -> Path:
    if project.is_demo:
        raise NavcheckError("The demo has its catalog built in; there is nothing to import.")
    return project.catalog_path or project.folder / "catalog.json"


async def import_catalog(project: Project, paths: Sequence[Path], warn: Callable[[str], None]) -> Catalog:
    with project.secrets.kept_out_of_errors():
        product = get_product(project.site.product)
        if product.import_catalog is None:
            raise NavcheckError(f"The product {product.name} has no catalog to import. Name another with --product.")
        # A product whose links the server can hold is one that is asked through its API.
        async with project.running(site=product.resolve is not None), api_for(project) as api:
            source = _Source(
                paths or [project.folder], catalog_file(project), api, lambda text: warn(project.secrets.hide(text))
            )
            try:
                catalog = await product.import_catalog(source)
            except ValidationError as error:
                raise NavcheckError(f"The imported catalog is not valid: {explain(error, Catalog, None)[0]}") from None
    if not catalog.dashboards:
        raise NavcheckError(f"No {product.name} dashboard was found, so the catalog was left as it is.")
    return catalog
