from tests.support.desk import desk, graded_class, work
from tests.support.marked_class import graded, released

__all__ = ["desk", "graded", "graded_class", "released", "work"]
