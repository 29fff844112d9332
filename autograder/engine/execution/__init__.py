"""Runs a submission's cells: a job goes in, a result comes out, and neither knows the course."""
