"""Building the local copy: establishments by SIRET, names by commune, a vocabulary, and a table for `companies`."""

from collections.abc import Sequence
from io import BytesIO
from pathlib import Path

import polars as pl

from ..matching.names import keys
from ..matching.places import city_of
from ..sources.progress import report
from ..sources.source import Built
from ..values.text import fold
from .local import ALL_FRANCE, ESTABLISHMENTS, NAMES, PROSPECTS, WORDS
from .namesakes import FORGOTTEN_BEFORE
from .records import SOLE_TRADER, STORED_FIELDS
from .sorted_index import write_sorted_index
from .speller import LONGEST_WORD, SHORTEST_WORD
from .stock import slices

_IS_OPEN = (pl.col("state") == "A") & (pl.col("company_state") != "C")


def _rewritten(text: pl.Expr, rewrites: keys.Rewrites) -> pl.Expr:
    for pattern, replacement in rewrites:
        text = text.str.replace_all(pattern, replacement.replace(r"\1", "${1}"))
    return text.str.strip_chars()


def with_keys(names: pl.DataFrame) -> pl.DataFrame:
    """Adds, for the column `name`, what `keys.keys_of` gives: `text`, `whole`, `bare` and `compact`."""
    name = pl.col("name").str.head(keys.LONGEST_NAME)
    accented = names.select(name.filter(name.str.len_bytes() > name.str.len_chars()).unique()).to_series()
    folded = name.replace({text: fold(text) for text in accented}).str.to_lowercase()
    # Doubled spaces give each word both of its own, so that two abbreviations in a row are both found.
    padded = " " + _rewritten(pl.col("text"), keys.WITHOUT_FORMS).str.replace_all(" ", "  ", literal=True) + " "
    spelt_out = padded.str.replace_many({f" {short} ": f" {full} " for short, full in keys.ABBREVIATIONS.items()})
    compact = _rewritten(pl.col("words"), keys.WITHOUT_ARTICLES)
    return (
        names.lazy()
        .with_columns(text=_rewritten(folded, keys.TO_WORDS))
        .with_columns(words=spelt_out.str.replace_all("  ", " ", literal=True).str.strip_chars())
        .with_columns(whole="text", bare="words", compact=compact)
        .with_columns(pl.col("whole", "bare", "compact").str.replace_all(" ", "", literal=True))
        .with_columns(
            compact=pl.when(pl.col("compact").str.len_bytes() < keys.SHORTEST_COMPACT).then("bare").otherwise("compact")
        )
        .collect(engine="streaming")
    )


def _names(records: pl.DataFrame) -> pl.DataFrame:
    """One row for each name of each establishment that the scorer could accept."""
    rows = records.filter(
        pl.col("commune").str.contains("^[0-9][0-9AB][0-9]{3}$"),
        _IS_OPEN | (pl.col("closed_on") == "") | (pl.col("closed_on") >= FORGOTTEN_BEFORE),
    )
    rows = rows.with_columns(
        city=pl.col("commune").replace({code: city_of(code) for code in rows["commune"].unique()}),
        is_open=_IS_OPEN,
        hit=pl.concat_str(
            pl.when(_IS_OPEN).then(pl.lit("\tA")).otherwise(pl.lit("\tF")), "siret", "commune", "postcode"
        ),
    )
    is_business, is_head = pl.col("category") != SOLE_TRADER, pl.col("head_office") == "1"
    kinds = (  # the column, the rows it counts for, whether it names a business, whether it is searched with no place
        ("legal_name", pl.lit(True), is_business, is_business & is_head),
        ("birth_name", pl.lit(True), pl.lit(False), pl.lit(False)),
        ("trade_names", _IS_OPEN, pl.lit(True), is_head),
        ("signs", _IS_OPEN, pl.lit(True), pl.lit(True)),
    )
    names = pl.concat(
        rows.lazy()
        .filter(counted, pl.col(column) != "")
        .select(
            "city",
            "hit",
            "is_open",
            business=business,
            national=national,
            name=pl.col(column).str.split("|") if column in ("signs", "trade_names") else pl.concat_list(column),
        )
        .explode("name")
        for column, counted, business, national in kinds
    )
    return with_keys(names.collect())


def _name_lines(names: pl.DataFrame) -> pl.DataFrame:
    """`bucket` is the start of the line: each bucket is small enough to sort in memory."""
    bare, loose = pl.col("bare"), pl.col("business") & pl.col("is_open")
    entries = (
        (pl.col("city"), "bare", bare != ""),
        (pl.col("city"), "whole", loose & (pl.col("whole") != bare)),
        (pl.col("city"), "compact", loose & (pl.col("compact") != bare)),
        (pl.lit(ALL_FRANCE), "bare", loose & pl.col("national") & (bare != "")),
    )
    lines = pl.concat(
        names.lazy().filter(wanted).select(line=pl.concat_str(city, key, "hit")) for city, key, wanted in entries
    )
    line = pl.col("line")
    is_large = line.str.starts_with(ALL_FRANCE[:2]) | line.str.starts_with("75")
    return lines.with_columns(bucket=pl.when(is_large).then(line.str.head(6)).otherwise(line.str.head(2))).collect()


def _word_counts(names: pl.DataFrame) -> pl.DataFrame:
    words = names.lazy().select(word=pl.col("text").str.split(" ")).explode("word")
    words = words.filter(pl.col("word").str.len_bytes().is_between(SHORTEST_WORD, LONGEST_WORD))
    return words.group_by("word").len().collect()


def _text(rows: pl.DataFrame) -> BytesIO:
    text = BytesIO()
    rows.write_csv(text, separator="\t", include_header=False, quote_style="never")
    return text


def _write_words(path: Path, counts: pl.DataFrame) -> None:
    word = pl.col("word")
    length = word.str.len_bytes().cast(pl.String).str.zfill(2)
    for key in ("<" + length + word.str.head(1) + word.str.reverse(), ">" + length + word):
        write_sorted_index(path, _text(counts.select(key=key, uses="len").sort("key")))


def build_copy(files: Sequence[Path], folder: Path, scratch: Path) -> Built:
    buckets, counts, total = scratch / "buckets", scratch / "counts", 0
    for path in (buckets, counts, folder / PROSPECTS):
        path.mkdir()
    write_sorted_index(folder / NAMES, BytesIO())
    for number, records in enumerate(slices(files, scratch)):
        total += records.height
        write_sorted_index(folder / ESTABLISHMENTS, _text(records.select(STORED_FIELDS)))
        prospects = records.filter(_IS_OPEN, pl.col("diffusion") != "P")
        prospects.write_parquet(folder / PROSPECTS / f"{number:04}.parquet", compression_level=1)
        names = _names(records)
        _word_counts(names).write_parquet(counts / f"{number:04}.parquet", compression="lz4")
        for (bucket,), lines in _name_lines(names).partition_by("bucket", as_dict=True, include_key=False).items():
            with (buckets / bucket).open("ab") as file:
                file.write(_text(lines).getbuffer())
    paths = sorted(buckets.iterdir())
    for done, path in enumerate(paths):
        report("sirene: names", done, len(paths))
        lines = pl.read_csv(path, has_header=False, separator=",", infer_schema=False, quote_char=None, glob=False)
        write_sorted_index(folder / NAMES, _text(lines.to_series().sort().to_frame()))
        path.unlink()
    report("sirene: vocabulary")
    words = pl.scan_parquet(sorted(counts.iterdir()), glob=False).group_by("word").sum()
    _write_words(folder / WORDS, words.collect(engine="streaming"))
    return Built(total)
