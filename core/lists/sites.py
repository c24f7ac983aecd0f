"""Site addresses, as people type them."""

import re
from urllib.parse import unquote

import polars as pl

from ..values.urls import MAX_URL_LENGTH, has_known_suffix, host_of, site_url
from .cells import repaired

# An address that needs at most lower case, a scheme and a final slash. The rest goes through the URL parser.
_TIDY = (
    r"^(?i-u:(?:https?://)?(?:[a-z0-9]+(?:-[a-z0-9]+)*\.)+(?:fr|com|net|org|eu|uk|info|biz|io|pro|bzh|paris))"
    r"(?:/(?:[A-Za-z0-9_~-]+(?:\.[A-Za-z0-9]+)*/?)*(?:\?[A-Za-z0-9_=&%+-]+)?)?$"
)
# A search engine, a social network or a mail filter passes the address on in its own: `/url?q=https://x.fr/&sa=U`.
_WRAPPED = r"(?i)[?&](?:amp;)?(?:q|u|url|uddg|target|to|dest|destination)=(https?(?::|%3A)[^&\s\"]+)"
_MISTYPED_SCHEME = re.compile(r"\b(?:h?ttp(s?) ?(?:[:;] ?[/\\]{0,3}|[/\\]{1,2}:?) ?)+", re.IGNORECASE)
_SPACED_DOT = re.compile(r" \. ?|(?<=www)[.,] ?|\. (?=[a-z]{2,3}(?:/|$))", re.IGNORECASE)
_BETWEEN_SITES = re.compile(r"""[\s;|<>"«»]+|\]\(|,(?=\s|www|http)|(?<=\.[a-z]{2}),|(?<=\.[a-z]{3}),""", re.IGNORECASE)
_IPV4 = re.compile(r"(?:[0-9]{1,3}\.){3}[0-9]{1,3}(?:[:/]|$)")
_CUT_SHORT = re.compile(r"www(?:\.[^.]*)?|https?")  # `www.dupont` lacks its ending, though `.dupont` exists
_HOST = re.compile(r"[a-z0-9_-]+(?:\.[a-z0-9_-]+)*|[0-9a-f:]+")


def site_urls(cells: pl.Series) -> pl.Series:
    cell = pl.col("cell")
    frame = cells.to_frame("cell").with_columns(
        tidy=cell.str.contains(_TIDY)
        & ~cell.str.contains(r"(?i)^(?:https?://)?www\.[a-z]+(?:/|$)")
        & ~cell.str.contains(_WRAPPED)
        & (cell.str.len_bytes() < MAX_URL_LENGTH - len("https:///"))
    )
    repairs = repaired(frame.select(pl.when(~pl.col("tidy")).then(cell)).to_series(), first_site)
    with_scheme = pl.when(cell.str.contains("://", literal=True)).then(cell).otherwise("https://" + cell)
    parts = frame.select(parts=with_scheme.str.splitn("/", 4)).unnest("parts")
    origin = pl.concat_str("field_0", pl.lit("//"), "field_2").str.to_lowercase()
    url = origin + "/" + pl.col("field_3").fill_null("")
    return parts.select(pl.when(frame["tidy"]).then(url).otherwise(repairs)).to_series()


def first_site(cell: str) -> str | None:
    """The first site named in the cell. Nothing is guessed: `www.le fournil.fr` is not `fournil.fr`."""
    text = cell[: 2 * MAX_URL_LENGTH]
    while "=" in text and (wrapped := re.search(_WRAPPED, text)):
        text = unquote(wrapped[1])
    text = _MISTYPED_SCHEME.sub(lambda scheme: f"http{scheme[1].lower()}://", text)
    if text.startswith(("http://[", "https://[")):
        return site_url(text)
    pieces = [piece for piece in _BETWEEN_SITES.split(_SPACED_DOT.sub(".", text)) if piece]
    for place, piece in enumerate(pieces):
        piece = piece.lstrip("',/([").rstrip("',." if "(" in piece[1:] else "',.)]")
        has_scheme = piece.startswith(("http://", "https://"))
        if not has_scheme and ("@" in piece.partition("/")[0] or (place and not piece.lower().startswith("www."))):
            continue
        if not (url := site_url(piece)) or not _HOST.fullmatch(host := host_of(url)) or _CUT_SHORT.fullmatch(host):
            continue
        # A whole URL on an odd host is kept, so that the address guard can say why it is refused.
        is_whole = has_scheme and len(pieces) == 1
        if has_known_suffix(host) or _IPV4.match(piece) or is_whole:
            return url
    return None
