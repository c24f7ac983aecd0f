"""`siteproof sql`."""

import sys
from collections.abc import Iterator
from itertools import chain, islice
from typing import Annotated, Any, Literal

import duckdb
import msgspec
from cyclopts import Parameter

from ..schemas.errors import InputError
from .results import latest_results
from .terminal import print_lines, table_lines

_MOST_IN_A_TABLE = 1000
_Rows = Iterator[tuple[Any, ...]]


def sql(
    query: Annotated[str, Parameter(allow_leading_hyphen=True)],
    /,
    *,
    format: Literal["table", "csv", "json"] = "table",
) -> None:
    """Run a read-only query on the results.

    Args:
        query: A SELECT, or DESCRIBE, SHOW or SUMMARIZE.
            The views are runs, verdicts, evidence, companies, changes, corrections and sites.
            It can neither write nor open another file.
        format: A table shows the first 1,000 rows; CSV and JSON hold them all.
    """
    with latest_results() as database:
        try:
            statements = database.extract_statements(query)
            if [statement.type for statement in statements] != [duckdb.StatementType.SELECT]:
                raise InputError("Give one query that only reads: SELECT, DESCRIBE, SHOW or SUMMARIZE.")
            result = database.execute(statements[0])
            rows = (row for some in iter(lambda: result.fetchmany(_MOST_IN_A_TABLE), []) for row in some)
            _PRINTERS[format]([name for name, *_ in result.description], rows)
        except duckdb.Error as error:
            raise InputError(str(error)) from None


def _print_table(names: list[str], rows: _Rows) -> None:
    shown = list(islice(rows, _MOST_IN_A_TABLE))
    numeric = [any(type(row[place]) in (int, float) for row in shown) for place in range(len(names))]
    print_lines(table_lines(names, [["" if cell is None else str(cell) for cell in row] for row in shown], numeric))
    if next(rows, None):
        print(f"Only the first {_MOST_IN_A_TABLE:,} rows are shown. --format csv gives them all.", file=sys.stderr)


def _print_csv(names: list[str], rows: _Rows) -> None:
    import polars as pl

    from ..core.lists.cells import guard_formulas

    lines, schema = chain([names], rows), {str(place): pl.String for place in range(len(names))}
    while some := [[None if cell is None else str(cell) for cell in row] for row in islice(lines, 10_000)]:
        print(guard_formulas(pl.DataFrame(some, schema, orient="row")).write_csv(include_header=False), end="")


def _print_json(names: list[str], rows: _Rows) -> None:
    if len(set(names)) < len(names):
        raise InputError("Two columns have the same name, which JSON cannot hold. Rename one with AS.")
    encoder = msgspec.json.Encoder(enc_hook=str, decimal_format="number")
    print("[", end="")
    for position, row in enumerate(rows):
        print(",\n" if position else "", encoder.encode(dict(zip(names, row, strict=True))).decode(), sep="", end="")
    print("]")


_PRINTERS = {"table": _print_table, "csv": _print_csv, "json": _print_json}
