"""Results as one HTML file that needs nothing else."""

from navcheck.reports.html.report import write_report, write_review_page

__all__ = ["write_report", "write_review_page"]
