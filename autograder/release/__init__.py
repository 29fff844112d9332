"""Sets a course up, proves an assignment's tests, and packs what students are given."""
