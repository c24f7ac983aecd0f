"""Rows of one list that are one company. The branches of a company are not."""

import polars as pl

from ...schemas.columns import DUPLICATE_OF, check_column, origin_column
from ...schemas.records import Check, Origin
from .batch import BARE_SITE, plain


def duplicate_lines(rows: pl.LazyFrame, lines: pl.Series) -> pl.Series:
    """For each row, the line of the first with its SIRET, or with its proved site in the same place."""
    is_proved = pl.col(origin_column("site_web")).is_in([Origin.OBSERVED.value, Origin.CORRECTED.value])
    if check_column("site_web") in rows.collect_schema():
        is_proved |= pl.col(check_column("site_web")) == Check.CONFIRMED.value
    street_number = pl.col("adresse").str.extract(r"(\d+)")
    town = plain(pl.col("ville"))
    hashed = {"siret": pl.col("siret"), "site": BARE_SITE, "postcode": pl.col("code_postal"), "town": town}
    traits = rows.select(
        *(pl.when(value.is_not_null()).then(value.hash()).alias(name) for name, value in hashed.items()),
        number=street_number.cast(pl.UInt32, strict=False),
        proved=is_proved,
    ).collect(engine="streaming")
    traits = traits.with_columns(line=lines)

    def first_with_site_in(place: str) -> pl.Expr:
        agree = (pl.col(name).drop_nulls().n_unique() <= 1 for name in ("siret", "postcode", "number"))
        groups = traits.drop_nulls(["site", place]).filter(pl.struct("site", place).is_duplicated())
        firsts = groups.group_by("site", place).agg(pl.when(pl.col("proved").any(), *agree).then(pl.col("line").min()))
        return pl.lit(traits.select("site", place).join(firsts, ["site", place], "left", maintain_order="left")["line"])

    by_siret = pl.when(pl.col("siret").is_not_null()).then(pl.col("line").min().over("siret"))
    first = pl.min_horizontal(by_siret, first_with_site_in("postcode"), first_with_site_in("town"))
    return traits.select(pl.when(first < pl.col("line")).then(first).cast(pl.String).alias(DUPLICATE_OF)).to_series()
