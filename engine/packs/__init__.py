"""One HTML file that plays from disk: the report of a run, or every situation on one assistant."""

from .pages import QUESTIONS_A_DAY, report_html, situations_html

__all__ = ["QUESTIONS_A_DAY", "report_html", "situations_html"]
