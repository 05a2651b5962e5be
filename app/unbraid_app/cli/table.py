"""Tables for the terminal."""

from collections.abc import Sequence

from unbraid_app.cli.terminal import say


def say_table(
    headings: Sequence[str], rows: Sequence[Sequence[str | float]], decimals: int = 2
) -> None:
    """Print columns of text flush left, and columns of numbers flush right."""
    columns = []
    for heading, cells in zip(headings, zip(*rows, strict=True), strict=True):
        texts = [heading, *(c if isinstance(c, str) else f"{c:z.{decimals}f}" for c in cells)]
        justify = str.ljust if all(isinstance(cell, str) for cell in cells) else str.rjust
        width = max(map(len, texts))
        columns.append([justify(text, width) for text in texts])
    for line in zip(*columns, strict=True):
        say("  ".join(line).rstrip())
