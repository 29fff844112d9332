"""Grades a class: decides what to redo, marks it on all cores, and records it."""

from autograder.grading.batch import Change, Options, Summary, grade

__all__ = ["Change", "Options", "Summary", "grade"]
