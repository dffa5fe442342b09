"""`kolmos classify` as a scikit-learn estimator."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from . import _native, _values


class Classifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Solomonoff's operator induction: models weighted by 2^−(their description + their errors).

    `X` is a data frame or a 2-D array of numbers, categories and text, in which values may be
    missing, or else a list of texts. There is nothing to scale, encode or tune.

    Args:
        categories: Columns, by name or position, to read as categories whatever they hold.
        threads: Threads to use, which never changes a result. By default, one a core.

    A pickle holds the training data and no model. The copy fits again when it first predicts.
    """

    def __init__(
        self, categories: Sequence[str | int] | None = None, threads: int | None = None
    ) -> None:
        self.categories = categories
        self.threads = threads

    def fit(self, X: Any, y: Any) -> Self:
        """Weighs the models on the rows of `X` and their labels `y`."""
        y = column_or_1d(y, warn=True)
        check_classification_targets(y)
        classes, labels = np.unique(y, return_inverse=True)
        if len(classes) < 2:
            raise ValueError(f"y has {len(classes)} class; pass examples of two or more")
        self._is_text = _is_text(X)
        columns = self._convert_columns(X, reset=True)
        # The library orders classes by name, and reads some names as missing values.
        width = len(str(len(classes)))
        answers: list[str | None] = [f"class {label:0{width}}" for label in labels]
        self._training = [*columns, ("(label)", answers)]
        self._fitted: _native.FittedClassifier | None = self._train()
        self.classes_ = classes
        return self

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """For each row, the probability of each of `classes_`. None is 0."""
        check_is_fitted(self, "classes_")
        columns = self._convert_columns(X, reset=False)
        fitted = self._fitted = self._fitted or self._train()
        try:
            return np.array(fitted.predict_probabilities(columns, self.threads))
        except BaseException:
            self._fitted = None
            raise

    def predict_log_proba(self, X: Any) -> NDArray[np.float64]:
        """The natural logarithm of `predict_proba`."""
        return np.log(self.predict_proba(X))

    def predict(self, X: Any) -> NDArray[Any]:
        """The likeliest class of each row."""
        class_indices = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[class_indices])

    def _train(self) -> _native.FittedClassifier:
        names = [name for name, _ in self._training]
        requested = [] if self.categories is None else self.categories
        categories = [key if isinstance(key, str) else names[:-1][key] for key in requested]
        return _native.FittedClassifier(self._training, self._is_text, categories, self.threads)

    def _convert_columns(self, X: Any, reset: bool) -> _values.Columns:
        if self._is_text:
            if not _is_text(X):
                raise ValueError("the classifier was fitted on texts; pass a list of strings")
            return [("text", _values.convert_column(np.array(list(X), dtype=object), "text"))]
        if _values.is_frame(X):
            validate_data(self, X, reset=reset, skip_check_array=True)
            columns = [column for _, column in _values.convert_frame(X)]
        else:
            X = np.array(X, dtype=object) if isinstance(X, list | tuple) else X
            X = validate_data(self, X, reset=reset, dtype=None, ensure_all_finite="allow-nan")
            columns = [_values.convert_column(column, "X") for column in X.T]
        names = getattr(self, "feature_names_in_", [f"x{index}" for index in range(len(columns))])
        return list(zip(names, columns, strict=True))

    def __getstate__(self) -> dict[str, Any]:
        state: dict[str, Any] = super().__getstate__()
        return state | {"_fitted": None} if "_fitted" in state else state

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.categorical = True
        return tags


def _is_text(X: Any) -> bool:
    is_flat = isinstance(X, list | tuple) or getattr(X, "ndim", None) == 1
    return is_flat and any(isinstance(item, str | bytes) for item in X)
