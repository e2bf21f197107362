"""Tables of numbers, and the columns that test runs against a baseline."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from clir.evaluate.compare import Comparison, holm, shown_p

if TYPE_CHECKING:
    import pandas as pd

Format = Callable[[Any], str]
Record = dict[str, Any]

SCORE: Format = "{:.4f}".format
PERCENT: Format = "{:.1f}".format
WHOLE: Format = "{:.0f}".format
TEST_COLUMNS: dict[str, Format] = {
    **dict.fromkeys(("wins", "ties", "losses"), WHOLE),
    **dict.fromkeys(("p", "Holm"), shown_p),
    **dict.fromkeys(("change", "2.5%", "97.5%"), SCORE),
}


class Table(NamedTuple):
    """A record may lack some columns. Those that are formatted by `str` hold text."""

    columns: Mapping[str, Format]
    records: Sequence[Record]

    def cells(self) -> tuple[list[str], list[list[str]]]:
        """The header and the rows, for `clir.formats.tables`."""
        rows = [
            [
                "" if record.get(name) is None else show(record[name])
                for name, show in self.columns.items()
            ]
            for record in self.records
        ]
        return list(self.columns), rows

    def to_pandas(self) -> "pd.DataFrame":
        """With the numbers unrounded, and NaN where there is none."""
        import pandas as pd

        types = {name: str if show is str else float for name, show in self.columns.items()}
        return pd.DataFrame(self.records, columns=list(types)).astype(types)


def tested(family: Sequence[Comparison]) -> list[Record]:
    """The `TEST_COLUMNS` of a family of comparisons, corrected together by Holm's method."""
    return [
        dict(zip(TEST_COLUMNS, (*each[:4], corrected, *each[4:]), strict=True))
        for each, corrected in zip(family, holm([each.p for each in family]), strict=True)
    ]
