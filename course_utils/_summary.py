"""How fitted models describe themselves."""

from collections.abc import Iterable

from sklearn.utils.validation import check_is_fitted


class SummaryMixin:
    """Show a short text summary of a fitted model in a notebook and under `print`, as R does.

    List it before `BaseEstimator` and write `_summary_lines`, rounding every number. `repr`
    stays scikit-learn's, which pipelines and searches rely on.
    """

    def _summary_lines(self) -> Iterable[str]:
        raise NotImplementedError

    def summary(self) -> str:
        """Describe the fitted model in a few lines."""
        check_is_fitted(self)
        return "\n".join(self._summary_lines())

    def __str__(self) -> str:
        return self.summary() if hasattr(self, "n_features_in_") else repr(self)

    def _repr_mimebundle_(self, **kwargs: object) -> dict[str, str]:
        return {"text/plain": str(self)}

    def _repr_html_(self) -> None:
        """Decline scikit-learn's diagram, which would hide the summary and differs on each run."""
