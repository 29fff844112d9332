from tests.support.marked_class import graded, released

__all__ = ["graded", "released"]
