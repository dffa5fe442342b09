"""Kolmogorov complexity by compression: every bound is a decodable program.

Each function is the command of its name, and takes that command's options as keywords. A `str` is
text, and a `pathlib.Path` is a file or a directory. A result's attributes are the JSON fields.

>>> import kolmos
>>> kolmos.estimate("ha" * 500).bits < 64
True
"""

from typing import TYPE_CHECKING

from . import _native
from ._commands import bench, classify, converge, distance, estimate, predict, score, select, test
from ._objects import Compressor, Hypothesis
from ._results import (
    Classified,
    Convergence,
    Distances,
    Estimate,
    Outcome,
    Prediction,
    Record,
    Result,
    Results,
    Row,
    Scored,
    Selection,
)

__version__ = _native.VERSION

# Without `Classifier`, so that `import *` does not need scikit-learn.
__all__ = [
    "Classified",
    "Compressor",
    "Convergence",
    "Distances",
    "Estimate",
    "Hypothesis",
    "Outcome",
    "Prediction",
    "Record",
    "Result",
    "Results",
    "Row",
    "Scored",
    "Selection",
    "bench",
    "classify",
    "converge",
    "distance",
    "estimate",
    "predict",
    "score",
    "select",
    "test",
]

if TYPE_CHECKING:
    from ._classifier import Classifier as Classifier
else:

    def __getattr__(name: str) -> type:
        if name != "Classifier":
            raise AttributeError(f"module 'kolmos' has no attribute {name!r}")
        try:
            from ._classifier import Classifier
        except ImportError as error:
            advice = "kolmos.Classifier needs scikit-learn 1.6 or later: pip install scikit-learn"
            raise ImportError(advice) from error
        return Classifier
