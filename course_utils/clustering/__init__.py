"""Clustering methods, as scikit-learn estimators.

Labels count from 0 in order of first appearance, and noise is -1. The functions named `*_steps`
yield a method's state as it works. `lloyd`, `pam`, `clara`, `fanny`, `agglomerate`, `dbscan`,
`mean_shift` and `em` are the loops behind them, there to be read: they do not check their input.
"""

import numpy as np

from course_utils.clustering._chain import merge_along_chain
from course_utils.clustering._dbscan import DBSCAN, dbscan, dbscan_steps
from course_utils.clustering._em import em
from course_utils.clustering._fanny import FANNY, fanny, fanny_steps
from course_utils.clustering._hierarchy import DIANA, Agglomerative, merge_steps
from course_utils.clustering._kmeans import KMeans, lloyd, lloyd_steps
from course_utils.clustering._mean_shift import MeanShift, mean_shift
from course_utils.clustering._medoids import CLARA, PAM, clara
from course_utils.clustering._merging import AVERAGE, agglomerate
from course_utils.clustering._mixture import GaussianMixture, em_steps
from course_utils.clustering._pam import pam, pam_steps
from course_utils.clustering._tracking import TrackedPoints
from course_utils.distances._measures import Minkowski
from course_utils.distances._spanning import spanning_line

__all__ = [
    "CLARA",
    "DBSCAN",
    "DIANA",
    "FANNY",
    "PAM",
    "Agglomerative",
    "GaussianMixture",
    "KMeans",
    "MeanShift",
    "agglomerate",
    "clara",
    "dbscan",
    "dbscan_steps",
    "em",
    "em_steps",
    "fanny",
    "fanny_steps",
    "lloyd",
    "lloyd_steps",
    "mean_shift",
    "merge_steps",
    "pam",
    "pam_steps",
]


def _warm_up() -> None:
    points = np.array([[0.0], [1.0], [2.0], [10.0], [11.0], [12.0]])
    for method in (KMeans, PAM, FANNY, Agglomerative, DIANA, DBSCAN, MeanShift, GaussianMixture):
        method().fit(points)
    spanning_line(Minkowski(2.0, 2.0), points)
    merge_along_chain(Minkowski(2.0, 2.0), points**2, AVERAGE)
    tracked = TrackedPoints(points, 2)
    tracked.means(tracked.nearest(points[:2]), points[:2])
