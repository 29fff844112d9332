"""One submission's way from files to scores: repair, execute, score."""

from autograder.engine.scoring.scorer import Scored, ScoredNotebook, Scorer

__all__ = ["Scored", "ScoredNotebook", "Scorer"]
