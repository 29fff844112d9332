"""One submission's way from files to scores: repair, execute, score."""

from autograder.engine.scoring.scored import Scored, ScoredNotebook
from autograder.engine.scoring.scorer import Scorer

__all__ = ["Scored", "ScoredNotebook", "Scorer"]
