"""Results as one HTML file that needs nothing else."""

from navcheck.reports.html.review import write_review_page

__all__ = ["write_review_page"]
