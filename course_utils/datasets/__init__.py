"""The course's data sets, with R's column names and factor types."""

from course_utils.datasets._algae import Algae, fetch_algae
from course_utils.datasets._ames import Ames, load_ames
from course_utils.datasets._bundled import (
    load_boston,
    load_breast_cancer,
    load_faithful,
    load_glass,
    load_iris,
)
from course_utils.datasets._files import DataUnavailableError, local_data_file
from course_utils.datasets._rivers import simulate_algae

__all__ = [
    "Algae",
    "Ames",
    "DataUnavailableError",
    "fetch_algae",
    "load_ames",
    "load_boston",
    "load_breast_cancer",
    "load_faithful",
    "load_glass",
    "load_iris",
    "local_data_file",
    "simulate_algae",
]
