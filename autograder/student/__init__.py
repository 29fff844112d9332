"""What students run. Nothing here imports nbgrader, which would double the wait."""
