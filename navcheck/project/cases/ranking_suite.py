"""A ranking suite, `{"name": .., "test_cases": [..]}`, as cases that are judged on ranking alone."""

from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import Field
from pydantic.dataclasses import dataclass

from navcheck.model.errors import InputError
from navcheck.model.fields import CLOSED, Name, Names, Text
from navcheck.model.validation import validate
from navcheck.project.files.json_rows import Row

WRAPPER = "test_cases"


@dataclass(frozen=True, kw_only=True, config=CLOSED)
class _TestCase:
    name: Name | None = None
    query: Text
    expected: Names | None = None
    relevance_grades: dict[str, Annotated[int, Field(ge=0, le=3)]] | None = None
    tags: Names | None = None
    description: str | None = None

    def __post_init__(self) -> None:
        if not (self.expected or self.relevance_grades):
            raise ValueError('it expects nothing: give it "expected" or "relevance_grades"')

    def as_case(self) -> dict[str, Any]:
        grades = dict.fromkeys(self.expected or (), 1) | (self.relevance_grades or {})
        return {
            "id": self.name,
            "prompt": self.query,
            "relevance_grades": grades,
            "tags": self.tags,
            "notes": self.description,
        }


def unwrap(rows: Iterator[Row]) -> Iterator[Row]:
    for row in rows:
        if not (isinstance(row.data, dict) and isinstance(row.data.get(WRAPPER), list)):
            yield row
            continue
        for place, data in enumerate(row.data[WRAPPER]):
            try:
                yield Row(row.line, validate(_TestCase, data, f"{WRAPPER}[{place}]").as_case())
            except InputError as error:
                yield from (Row(row.line, problem=problem) for problem in error.problems)
