"""Checks that a set of shards makes up exactly one whole run."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from navcheck.model.errors import NavcheckError
from navcheck.model.run import RunInfo, Shard
from navcheck.model.settings import GateRules
from navcheck.project.identity import is_same_target


class Part(NamedTuple):
    name: str
    shard: Shard | None
    # What must be equal in all the parts, by the name that a message gives it.
    facts: Mapping[str, object]


def part_of_run(info: RunInfo, others: Sequence[RunInfo]) -> Part:
    # Each machine has a date of its own, and the demo a port.
    base_url = info.settings.base_url if info.settings.base_url_explicit else None
    facts = {
        "command": (info.command, info.for_pages),
        "target or its headers": [is_same_target(info.target, other.target) for other in others],
        "catalog": info.catalog_hash,
        "settings": replace(info.settings, today=None, base_url=base_url),
        "git commit": info.git_commit,
    }
    return Part(info.run_id, info.shard, facts)


def check_whole(parts: Sequence[Part]) -> None:
    """Raises NavcheckError for a shard that is missing, doubled, or not like the others."""
    shards, first = [], parts[0]
    for name, shard, facts in parts:
        if shard is None or first.shard is None:
            raise NavcheckError(f"Run {first.name if shard else name} is not a shard: it was made without --shard.")
        differing = [what for what in facts if facts[what] != first.facts[what]]
        if shard.total != first.shard.total:
            differing.append("number of shards")
        if shard.suite_hash != first.shard.suite_hash:
            differing.append("cases")
        if differing:
            raise NavcheckError(f"Shards {first.name} and {name} are mismatched in: {', '.join(differing)}.")
        shards.append(shard)
    times, total = Counter(shard.index for shard in shards), shards[0].total
    for index in range(1, total + 1):
        if times[index] > 1:
            raise NavcheckError(f"Shard {index}/{total} is doubled: it was given {times[index]} times.")
    if missing := [f"{index}/{total}" for index in range(1, total + 1) if not times[index]]:
        raise NavcheckError(f"Shard {', '.join(missing)} is missing.")


def unlike_gates(rules: Sequence[GateRules]) -> list[str]:
    if all(one == rules[0] for one in rules):
        return []
    return ["The shards were gated by different rules or baselines, so the strictest of each rule holds."]
