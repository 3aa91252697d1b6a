"""What the reviews of a run add up to."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import combinations

from navcheck.model.finding import SUCCESSES
from navcheck.model.run import FORMAT
from navcheck.model.worksheet import QUESTIONS, Worksheet
from navcheck.runs.reviews.store import current_reviews
from navcheck.runs.reviews.subjects import scorer_verdicts
from navcheck.runs.score_pages import Pages
from navcheck.runs.store.run import StoredRun


@dataclass(frozen=True, kw_only=True)
class Agreement:
    between: tuple[str, str]
    cases: int
    observed: float
    # None when both gave one and the same answer throughout, where chance alone would agree.
    kappa: float | None


@dataclass(frozen=True, kw_only=True)
class AnswerRate:
    # The share of "true" among the sheets where the question applied.
    rate: float | None
    count: int


@dataclass(frozen=True, kw_only=True)
class Remark:
    """What one reviewer wrote about one case."""

    case_id: str
    reviewer: str
    verdict: str
    reason: str
    notes: str


@dataclass(frozen=True, kw_only=True)
class ReviewSummary:
    format: int = FORMAT
    run_id: str
    reviewed: int
    # Sheets by reviewer.
    reviewers: dict[str, int]
    models: list[str]
    verdicts: dict[str, int]
    answers: dict[str, AnswerRate]
    fix_categories: dict[str, int]
    agreement: list[Agreement]
    disagreements: list[str]
    remarks: list[Remark]


def agreement(between: tuple[str, str], pairs: Sequence[tuple[Hashable, Hashable]]) -> Agreement:
    """Cohen's kappa."""
    first, second = Counter(one for one, _ in pairs), Counter(other for _, other in pairs)
    size, agreed = len(pairs), sum(one == other for one, other in pairs)
    by_chance = sum(first[answer] * second[answer] for answer in first)
    kappa = (agreed * size - by_chance) / (size**2 - by_chance) if by_chance < size**2 else None
    return Agreement(between=between, cases=size, observed=agreed / size, kappa=kappa)


def _rate(sheets: Sequence[Worksheet], question: str) -> AnswerRate:
    answers = [answer for sheet in sheets if (answer := getattr(sheet, question)) is not None]
    return AnswerRate(rate=sum(answers) / len(answers) if answers else None, count=len(answers))


def summarise_reviews(run: StoredRun) -> ReviewSummary:
    sheets = current_reviews(run)
    scored = scorer_verdicts(run, Pages.of(run)) if sheets else {}
    scorer = {case_id: verdict in SUCCESSES for case_id, verdict in scored.items() if verdict != "skipped"}
    by_reviewer: dict[str, dict[str, str]] = {}
    for sheet in sheets:
        by_reviewer.setdefault(sheet.reviewer, {})[sheet.case_id] = sheet.reviewer_verdict
    # With the scorer, on success or not; between reviewers, on the verdict itself.
    paired: dict[tuple[str, str], list[tuple[Hashable, Hashable]]] = {
        (name, "the scorer"): [
            (verdict != "fail", scorer[case]) for case, verdict in verdicts.items() if case in scorer
        ]
        for name, verdicts in by_reviewer.items()
    }
    for (one, first), (other, second) in combinations(by_reviewer.items(), 2):
        paired[one, other] = [(first[case], second[case]) for case in first if case in second]
    disputed = {one.case_id for one in sheets if scorer.get(one.case_id) is (one.reviewer_verdict == "fail")}
    fixes = Counter(one.suggested_fix_category for one in sheets if one.suggested_fix_category)
    return ReviewSummary(
        run_id=run.info.run_id,
        reviewed=len({sheet.case_id for sheet in sheets}),
        reviewers={name: len(verdicts) for name, verdicts in by_reviewer.items()},
        models=sorted({sheet.reviewer for sheet in sheets if sheet.model}),
        verdicts=dict(Counter(sheet.reviewer_verdict for sheet in sheets)),
        answers={question: _rate(sheets, question) for question in QUESTIONS},
        fix_categories=dict(fixes.most_common()),
        agreement=[agreement(between, pairs) for between, pairs in paired.items() if pairs],
        disagreements=[case_id for case_id in scorer if case_id in disputed],
        remarks=[
            Remark(
                case_id=one.case_id,
                reviewer=one.reviewer,
                verdict=one.reviewer_verdict,
                reason=one.primary_failure_reason,
                notes=one.review_notes,
            )
            for one in sheets
            if one.primary_failure_reason or one.review_notes
        ],
    )
