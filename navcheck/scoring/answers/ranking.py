"""Ranking measures, as trec_eval defines them."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence

Ranking = Sequence[str | None]


def distinct(slugs: Iterable[str | None]) -> Ranking:
    """Remove repeated slugs from a ranking, keeping the first. Each result with no known dashboard keeps its rank."""
    seen: set[str | None] = set()
    ranking = []
    for slug in slugs:
        if slug is None or slug not in seen:
            seen.add(slug)
            ranking.append(slug)
    return ranking


def first_rank(ranking: Ranking, right: Collection[str]) -> int | None:
    return next((rank for rank, slug in enumerate(ranking, 1) if slug in right), None)


def _gains(ranking: Ranking, grades: Mapping[str, int]) -> list[int]:
    return [0 if slug is None else grades.get(slug, 0) for slug in ranking]


def _relevant(grades: Iterable[int]) -> int:
    return sum(map(bool, grades))


def precision(ranking: Ranking, grades: Mapping[str, int], k: int) -> float:
    return _relevant(_gains(ranking[:k], grades)) / k


def recall(ranking: Ranking, grades: Mapping[str, int], k: int) -> float:
    found = _relevant(_gains(ranking[:k], grades))
    return found / _relevant(grades.values()) if found else 0.0


def average_precision(ranking: Ranking, grades: Mapping[str, int]) -> float:
    ranks = [rank for rank, gain in enumerate(_gains(ranking, grades), 1) if gain]
    return sum(found / rank for found, rank in enumerate(ranks, 1)) / _relevant(grades.values()) if ranks else 0.0


def _discounted(gains: Iterable[int]) -> float:
    return sum(gain / math.log2(rank + 1) for rank, gain in enumerate(gains, 1))


def ndcg(ranking: Ranking, grades: Mapping[str, int], k: int) -> float:
    gained = _discounted(_gains(ranking[:k], grades))
    return gained / _discounted(sorted(grades.values(), reverse=True)[:k]) if gained else 0.0
