"""The course's figures, in one style. They draw results and never fit anything.

Each plot draws on `ax=`, or on a new figure, and returns the axes. Further keywords, such as
`title=`, `xlabel=` or `yscale=`, go to `Axes.set`.
"""

from course_utils.plots._clusters import clusters, iterations, memberships, silhouette
from course_utils.plots._dendrogram import dendrogram
from course_utils.plots._errors import confusion_matrix, error_curves, paired, splits, spread
from course_utils.plots._notebook import quiz_score, show_source, slider
from course_utils.plots._regions import regions
from course_utils.plots._style import COLOURS, GREY, panels, use_style
from course_utils.plots._tree import tree

__all__ = [
    "COLOURS",
    "GREY",
    "clusters",
    "confusion_matrix",
    "dendrogram",
    "error_curves",
    "iterations",
    "memberships",
    "paired",
    "panels",
    "quiz_score",
    "regions",
    "show_source",
    "silhouette",
    "slider",
    "splits",
    "spread",
    "tree",
    "use_style",
]
