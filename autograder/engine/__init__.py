"""Notebook in, verdicts out: repair, execution and scoring. It knows no course folder."""
