"""Marking by people, and the audit."""
