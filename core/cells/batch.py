"""A batch of rows before any stage, and the hashes that name its rows and questions."""

import hashlib

import polars as pl

from ...schemas.columns import (
    COMPANY_COLUMNS,
    TRACKED_COLUMNS,
    origin_column,
    output_columns,
    verification_columns,
)
from ...schemas.records import Origin
from ...schemas.stages import REGISTER, STAGES, StageSpec

IS_COMPANY = pl.any_horizontal(pl.col("nom", "enseigne", "siren", "siret", "site_web").is_not_null())
BARE_SITE = pl.col("site_web").str.to_lowercase().str.replace(r"^https?://(www\.)?", "").str.strip_chars_end("/")
_SEPARATOR = "\x1f"
_SAYS_CLOSED = r"(?i)^(ferm|cess|radi)"


def batch_schema(stages: tuple[str, ...], verify: bool) -> dict[str, pl.DataType]:
    """`listed_id` names the row as the list described it. `inconclusive` names the stages that could not look."""
    texts = (
        "company_id", "listed_id", *COMPANY_COLUMNS, REGISTER.match, *output_columns(stages),
        *(verification_columns(stages) if verify else ()), *map(origin_column, TRACKED_COLUMNS), "inconclusive",
    )  # fmt: skip
    findings = (STAGES[stage].finding for stage in stages)
    return {"row": pl.UInt32(), **dict.fromkeys(texts, pl.String()), **dict.fromkeys(findings, pl.Int64())}


def is_filled(spec: StageSpec) -> pl.Expr:
    combine = pl.all_horizontal if spec.filled_needs == "all" else pl.any_horizontal
    return combine(pl.col(name).is_not_null() for name in spec.filled)


def first_frame(
    companies: pl.DataFrame, stages: tuple[str, ...] = (), first_row: int = 0, verify: bool = False
) -> pl.DataFrame:
    """A reason that came with the list is kept only beside its value."""
    given = companies.with_row_index("row", first_row)
    frame = given.select(
        name if name in given else pl.lit(None, kind).alias(name) for name, kind in batch_schema(stages, verify).items()
    )
    ids = listed_ids(frame)
    return frame.with_columns(
        *(pl.when(is_filled(STAGES[stage])).then(STAGES[stage].match) for stage in stages),
        *(pl.when(pl.col(name).is_not_null()).then(pl.lit(Origin.GIVEN.value)).alias(origin_column(name))
          for name in TRACKED_COLUMNS),
        company_id=ids,
        listed_id=ids,
        opposed=False,
        listed_as_closed=given["etat"].str.contains(_SAYS_CLOSED) if "etat" in given else None,
    ).cast({"listed_as_closed": pl.Boolean})  # fmt: skip


def plain(text: pl.Expr) -> pl.Expr:
    """Its letters and digits, without case or accents."""
    return text.str.normalize("NFKD").str.to_lowercase().str.replace_all(r"[^\p{L}\p{N}]", "").replace("", None)


def joined(*parts: str | pl.Expr) -> pl.Expr:
    cells = (pl.col(part) if isinstance(part, str) else part for part in parts)
    return pl.concat_str((cell.fill_null("") for cell in cells), separator=_SEPARATOR)


def _digests(texts: pl.Series) -> pl.Series:
    """Polars' own hash changes between releases, and these are stored."""
    digests = [hashlib.blake2b(text, digest_size=8).digest() for text in texts.cast(pl.Binary).to_list()]
    return pl.Series(texts.name, digests, pl.Binary)


def keys_of(texts: pl.Series) -> pl.Series:
    return _digests(texts).bin.reinterpret(dtype=pl.Int64)


def ids_of(texts: pl.Series) -> pl.Series:
    return _digests(texts).bin.encode("hex")


def description(site: str | pl.Expr = "site_web") -> pl.Expr:
    name = pl.coalesce("nom", "enseigne", "site_web")
    return joined("siren", name, "adresse", "code_postal", "ville", site).str.to_lowercase()


def listed_ids(frame: pl.DataFrame) -> pl.Series:
    """From the rows as given, whatever a run goes on to find."""
    return ids_of(frame.select(pl.coalesce("siret", description())).to_series())


def version_1_ids(frame: pl.DataFrame) -> pl.Series:
    """The IDs that opposition lists of format 1 hold, in which namesakes with different sites were one."""
    site_if_no_place = pl.when(pl.coalesce("code_postal", "ville").is_null()).then("site_web")
    return ids_of(frame.select(pl.coalesce("siret", description(site_if_no_place))).to_series())
