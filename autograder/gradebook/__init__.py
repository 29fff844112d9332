"""Writes nbgrader's gradebook, with its schema unchanged."""
