"""Results: the command's JSON, with its text and its plot."""

import base64
import html
import json
from collections.abc import Iterator, Sequence
from typing import Any, Generic, Protocol, TypeVar, overload

MAX_DISPLAYED = 60
"""The results of a batch that a notebook displays by default."""


class Reports(Protocol):
    def __len__(self) -> int: ...
    def format_json(self, index: int) -> str: ...
    def format_text(self, start: int, end: int) -> str: ...
    def render_svg(self, start: int, end: int) -> str | None: ...
    def format_totals(self) -> str: ...


class Record(dict[str, Any]):
    """A JSON object, whose fields are attributes too."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(f"there is no field {name!r}; there are {', '.join(self)}")
        value = self[name]
        if isinstance(value, dict | list):
            value = self.__dict__[name] = _wrap_records(value)
        return value

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self]

    def to_dict(self) -> dict[str, Any]:
        """The fields as plain dicts and lists."""
        plain: dict[str, Any] = json.loads(json.dumps(self))
        return plain


def _wrap_records(value: Any) -> Any:
    """Gives attributes to an object, or to each of a list of objects."""
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return [Record(item) for item in value]
    return Record(value) if isinstance(value, dict) else value


_decode = json.JSONDecoder().raw_decode


class Displayable:
    """Some reports, as the command prints and plots them."""

    remarks: list[str]
    """What the command would say on standard error."""

    _reports: Reports
    _start: int
    _end: int

    def svg(self) -> str | None:
        """The plot that `plot=` would write, if the command has one."""
        return self._reports.render_svg(self._start, self._end)

    def __str__(self) -> str:
        return "\n\n".join([self._reports.format_text(self._start, self._end), *self.remarks])

    def __repr__(self) -> str:
        return str(self)

    def _repr_svg_(self) -> str | None:
        return self.svg()

    def _repr_html_(self) -> str:
        page = f"<pre>{html.escape(repr(self))}</pre>"
        if svg := self.svg():
            data = base64.b64encode(svg.encode()).decode()
            page += f'<img alt="plot" src="data:image/svg+xml;base64,{data}">'
        return page


class Result(Displayable, Record):
    """One report. It is a dict of the command's JSON fields, which are attributes too."""

    def __init__(self, reports: Reports, index: int, remarks: list[str]) -> None:
        self._reports, self._start, self._end, self.remarks = reports, index, index + 1, remarks
        self.update(_decode(reports.format_json(index))[0])

    def __reduce__(self) -> tuple[Any, ...]:
        copy = Rendered(
            [json.dumps(self)], [self._reports.format_text(self._start, self._end)], self
        )
        return type(self), (copy, 0, self.remarks)


Kind = TypeVar("Kind", bound=Result, covariant=True)


class Results(Displayable, Sequence[Kind], Generic[Kind]):
    """The reports of a batch, in order. Each is made when it is asked for."""

    def __init__(self, kind: type[Kind], reports: Reports, remarks: list[str]) -> None:
        self._reports, self._start, self._end, self.remarks = reports, 0, len(reports), remarks
        self._kind = kind

    def __len__(self) -> int:
        return self._end

    @overload
    def __getitem__(self, index: int) -> Kind: ...
    @overload
    def __getitem__(self, index: slice) -> list[Kind]: ...
    def __getitem__(self, index: int | slice) -> Kind | list[Kind]:
        if isinstance(index, slice):
            return [self[position] for position in range(len(self))[index]]
        return self._kind(self._reports, range(len(self))[index], [])

    def __iter__(self) -> Iterator[Kind]:
        return (self._kind(self._reports, index, []) for index in range(len(self)))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Results | list) and list(self) == list(other)

    def __repr__(self) -> str:
        if len(self) <= MAX_DISPLAYED or self._kind is Row:
            return str(self) or "[]"
        more = f"These are the first {MAX_DISPLAYED} of {len(self):,}; print() shows all."
        return "\n\n".join([self._reports.format_text(0, MAX_DISPLAYED), more, *self.remarks])

    def __reduce__(self) -> tuple[Any, ...]:
        reports, indices = self._reports, range(len(self))
        texts = [reports.format_text(index, index + 1) for index in indices]
        copy = Rendered([reports.format_json(index) for index in indices], texts, self)
        return Results, (self._kind, copy, self.remarks)

    @property
    def totals(self) -> list[Record]:
        """For a benchmark, each code on each corpus, shortest first."""
        return [Record(total) for total in json.loads(self._reports.format_totals())]

    def to_dicts(self) -> list[dict[str, Any]]:
        """Each report's fields as plain dicts and lists."""
        return [json.loads(self._reports.format_json(index)) for index in range(len(self))]


class Rendered:
    """What a pickle keeps of reports: each one's JSON and text, and the text and plot of all."""

    def __init__(self, jsons: list[str], texts: list[str], batch: Displayable) -> None:
        self._jsons, self._texts, self._svg = jsons, texts, batch.svg()
        self._text = batch._reports.format_text(batch._start, batch._end)
        self._totals = batch._reports.format_totals() if isinstance(batch, Results) else "[]"

    def __len__(self) -> int:
        return len(self._jsons)

    def format_json(self, index: int) -> str:
        return self._jsons[index]

    def format_text(self, start: int, end: int) -> str:
        return self._text if end - start == len(self) else "\n\n".join(self._texts[start:end])

    def render_svg(self, start: int, end: int) -> str | None:
        return self._svg if end - start == len(self) else None

    def format_totals(self) -> str:
        return self._totals


class Estimate(Result):
    """An upper bound on the Kolmogorov complexity of one input."""

    input: str
    symbols: int
    bits: int
    code: str
    description: str
    prior_bits: float
    codes: list[Record]
    verified: bool


class Row(Result):
    """One code on one input of a benchmark."""

    corpus: str
    input: str
    code: str
    bits: int | None
    cpu_seconds: float
    verified: bool


class Outcome(Result):
    """The verdict of a test for randomness."""

    input: str
    read_as: str
    symbols: int
    verdict: str
    deficiency_bits: float
    p_value: float
    detected_at: int | None
    findings: list[Record]


class Distances(Result):
    """The distances between some inputs, and their tree."""

    names: list[str]
    matrix: list[list[float]]
    newick: str


class Prediction(Result):
    """What the mixture expects next."""

    bits: float
    next: dict[str, float]
    continuation: str
    posterior: list[Record]


class Convergence(Result):
    """A mixture's loss and error against the length of the data."""

    points: list[Record]
    hypotheses: list[Record]


class Selection(Result):
    """The models of a family, best first."""

    best: Record
    candidates: list[Record]
    description: str


class Scored(Result):
    """A string's code length as a new member of a set."""

    string: str
    bits: float


class Classified(Result):
    """The answer to one question."""

    label: str
    probabilities: dict[str, float]
