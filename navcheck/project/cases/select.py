"""Choosing some of the cases."""

import hashlib
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from navcheck.model.case import Case, Entry
from navcheck.model.conversations import by_id, turns_up_to
from navcheck.model.errors import NavcheckError
from navcheck.model.text import quote, suggest


@dataclass(frozen=True, kw_only=True)
class Selection:
    """Values of one filter are alternatives; a case must meet every filter that is given."""

    ids: Sequence[str] = ()
    tags: Sequence[str] = ()
    exclude_tags: Sequence[str] = ()
    types: Sequence[str] = ()
    among: Collection[str] | None = None
    limit: int | None = None


def _wanted(flag: str, given: Sequence[str], present: Iterable[str | None]) -> set[str]:
    """The names given to a filter flag, split at commas unless the whole text is a known name.

    An unknown name is an error, since a typo would otherwise silently shrink the run.
    """
    known = set(filter(None, present)) if given else set()
    names = {name for text in given for name in ([text] if text in known else map(str.strip, text.split(",")))}
    if unknown := sorted(names - known):
        raise NavcheckError(f"No case has the {flag} {quote(unknown[0])}. {suggest(unknown[0], sorted(known))}")
    return names


def select(entries: Sequence[Entry], selection: Selection) -> list[Entry]:
    ids = _wanted("id", selection.ids, (entry.case.id for entry in entries))
    types = _wanted("type", selection.types, (entry.case.type for entry in entries))
    tags = _wanted("tag", selection.tags, (tag for entry in entries for tag in entry.case.tags))
    excluded = {tag for text in selection.exclude_tags for tag in (text, *text.split(","))}

    def is_chosen(case: Case) -> bool:
        return (
            (not ids or case.id in ids)
            and (not types or case.type in types)
            and (not tags or not tags.isdisjoint(case.tags))
            and excluded.isdisjoint(case.tags)
            and (selection.among is None or case.id in selection.among)
        )

    chosen = [entry for entry in entries if is_chosen(entry.case)][: selection.limit]
    if not chosen:
        cause = f"none of the {len(entries):,} cases meets the filters" if entries else "the files hold no case"
        raise NavcheckError(f"Nothing selected: {cause}.")
    return _with_earlier_turns(chosen, entries)


def _with_earlier_turns(chosen: list[Entry], entries: Sequence[Entry]) -> list[Entry]:
    if not any(entry.case.after for entry in chosen):
        return chosen
    cases = by_id(entries)
    needed = {turn.id for entry in chosen for turn in turns_up_to(entry.case, cases)}
    return [entry for entry in entries if entry.case.id in needed]


def shard_of(case_id: str, total: int) -> int:
    """The shard of a case, from 1 to `total`. It depends only on the id, so adding a case moves no other."""
    return int.from_bytes(hashlib.sha256(case_id.encode()).digest()[:8]) % total + 1
