"""Releases, grades and returns assignments in any nbgrader course folder."""
