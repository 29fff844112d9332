"""`defuse` as a step of nbconvert, for notebooks that stock nbgrader graded."""

from typing import Any

from nbconvert.preprocessors import Preprocessor
from nbformat import NotebookNode

from autograder.safe_html.notebook import defuse


class Defuse(Preprocessor):
    def preprocess(self, nb: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
        return defuse(nb), resources
