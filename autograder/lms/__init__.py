"""All that knows an LMS: work and rosters coming in, and grades going out."""
