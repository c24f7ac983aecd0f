"""The user's own choice of columns, and telling the user which header was taken for what."""

from collections.abc import Iterable, Mapping, Sequence

from ...schemas.columns import INPUT_COLUMNS, STAGE_COLUMNS, output_columns
from ...schemas.errors import InputError
from ..values.text import words

OUR_COLUMNS = tuple(dict.fromkeys((*INPUT_COLUMNS, *output_columns(tuple(STAGE_COLUMNS)))))
_HEADERS_SHOWN, _CHARACTERS_SHOWN = 30, 60


def parse_mapping(pairs: Iterable[str] | None) -> dict[str, str]:
    """From the `COLUMN=HEADER` values of `--map`."""
    mapping: dict[str, str] = {}
    for pair in pairs or ():
        column, equals, header = (part.strip() for part in pair.partition("="))
        if not equals:
            raise InputError(f'Cannot map {pair!r}: write COLUMN=HEADER, such as nom="Account Name".')
        if mapping.setdefault(_our_column(column), header) != header:
            raise InputError(f"Cannot map {column} twice: choose one header.")
    return mapping


def _our_column(name: str) -> str:
    if (column := "_".join(words(name))) not in OUR_COLUMNS:
        raise InputError(
            f"Cannot map {name!r}: left of = goes one of {', '.join(INPUT_COLUMNS)}, or a column that a stage writes. "
            "Your header goes on the right."
        )
    return column


def header_named(name: str, headers: Sequence[str]) -> str | None:
    """The header spelled so, or else the first that differs only by case, accents and punctuation."""
    if name in headers:
        return name
    return next((header for header in headers if words(header) == words(name) != []), None)


def resolved_mapping(mapping: Mapping[str, str], headers: Sequence[str]) -> dict[str, str | None]:
    """Each header as the list spells it, and None where the user wants none."""
    resolved = {}
    for column, name in mapping.items():
        resolved[_our_column(column)] = header = header_named(name, headers) if name else None
        if name and header is None:
            raise InputError(f"Cannot map {column}: the list has no {name!r}. Columns read: {listed(headers)}.")
    return resolved


def listed(headers: Sequence[str]) -> str:
    more = f" and {len(headers) - _HEADERS_SHOWN:,} more" if len(headers) > _HEADERS_SHOWN else ""
    return ", ".join(repr(header[:_CHARACTERS_SHOWN]) for header in headers[:_HEADERS_SHOWN]) + more


def mapping_notice(headers: Sequence[str], taken: Mapping[str, Sequence[str]]) -> str:
    """`taken` has the headers that each of our columns is read from."""
    pairs = (
        column if list(sources) == [column] else f"{column} from {' then '.join(listed([name]) for name in sources)}"
        for column, sources in taken.items()
    )
    used = {name for sources in taken.values() for name in sources}
    left = [header for header in headers if header not in used]
    return f"Columns taken: {', '.join(pairs)}." + (f" Left as they are: {listed(left)}." if left else "")


class NoUsableColumnError(InputError):
    """A refusal that a mapping may lift."""

    def __init__(self, message: str, headers: Sequence[str] = (), notices: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.headers, self.notices = list(headers), list(notices)
