"""The warm process, its forks and their sandbox.

    grader ── warm process ── a keeper for each core ── a kernel for each notebook

The warm process and the keepers never see a notebook. A kernel is sent one cell at a time, so a
test is not in its memory until the moment that it runs.
"""
