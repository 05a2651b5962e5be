"""Tables as CSV files that a spreadsheet can open safely."""

import csv
import io
from collections.abc import Mapping, Sequence
from pathlib import Path

from unbraid.files import atomic_write

Record = Mapping[str, str | float | None]
"""One row of a table, by column. None is an empty cell."""


def write_csv(path: Path, records: Sequence[Record], *, overwrite: bool = True) -> None:
    """Write records that share their columns, as UTF-8 with the mark that Excel needs."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerows(records[:1])
    writer.writerows(map(_cell, record.values()) for record in records)
    with atomic_write(path, overwrite=overwrite) as file:
        file.write(text.getvalue().encode("utf-8-sig", "replace"))


def _cell(value: str | float | None) -> str | float | None:
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{value}"  # or a spreadsheet would run it as a formula
    return f"{value:.6g}" if isinstance(value, float) else value
