from tests.support.desk import desk, graded_class, work

__all__ = ["desk", "graded_class", "work"]
