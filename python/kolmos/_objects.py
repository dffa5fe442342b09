"""Python objects as models and compressors."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol


class Predictor(Protocol):
    """Gives the next symbol a probability, then learns it. Symbols are 0, 1, 2, …

    For speed it may also have `predict_all(symbols)`, which takes a NumPy array and does what
    `predict()` and `update()` would do for each symbol in turn. It returns an array with a row of
    probabilities for each symbol.
    """

    def predict(self) -> Sequence[float] | Any:
        """Returns the probability of each symbol of the alphabet, as a sequence or an array."""

    def update(self, symbol: int, /) -> object:
        """Learns that the next symbol was `symbol`."""


@dataclass(frozen=True)
class Hypothesis:
    """A model of your own, for `hypothesis=` and `codes=`. Results are relative to it.

    Args:
        name: What reports call it.
        create_predictor: Takes the alphabet's size, and returns a new `Predictor`.
        prior_bits: −log₂ of its prior weight in a mixture.
    """

    name: str
    create_predictor: Callable[[int], Predictor]
    prior_bits: float = 8


@dataclass(frozen=True)
class Compressor:
    """A compressor of your own, for `codes=`. Results are relative to it, and always verified.

    Args:
        name: What reports call it.
        compress: Takes bytes and returns bytes.
        decompress: Its inverse.
    """

    name: str
    compress: Callable[[bytes], bytes]
    decompress: Callable[[bytes], bytes]
