"""Makes a handed-in notebook gradable: the instructor's tests around the student's answers.

Every function here is pure. What cannot be read, or could mean two things, raises `Held`.
"""

from autograder.engine.repair.locating import Located, locate
from autograder.engine.repair.matching import Matching
from autograder.engine.repair.reading import read_cells
from autograder.engine.repair.rebuilding import Cell, Repaired, repair

__all__ = ["Cell", "Located", "Matching", "Repaired", "locate", "read_cells", "repair"]
