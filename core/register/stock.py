"""Reading INSEE's two stock files, a slice of SIRENs at a time so that memory stays bounded."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import polars as pl

from ..sources import BadDataError
from ..sources.formats import is_parquet, require_columns, unpacked
from ..sources.progress import report
from ..sources.tables import columns_of, scan_table
from .records import SOLE_TRADER, UNKNOWN_DATE

_SIGNS = [*(f"enseigne{number}Etablissement" for number in "123"), "denominationUsuelleEtablissement"]
_STREET = [
    f"{part}Etablissement"
    for part in ("complementAdresse", "numeroVoie", "indiceRepetition", "typeVoie", "libelleVoie")
]
_TRADE_NAMES = ["sigleUniteLegale", *(f"denominationUsuelle{n}UniteLegale" for n in "123"), "pseudonymeUniteLegale"]
# For each file: the columns without which it is refused, the first telling it from the other; then the optional ones.
_COLUMNS = {
    "StockEtablissement": (
        [
            "siret", "siren", "statutDiffusionEtablissement", "etatAdministratifEtablissement", "etablissementSiege",
            "codePostalEtablissement", "libelleCommuneEtablissement", "codeCommuneEtablissement",
            "activitePrincipaleEtablissement",
        ],
        [
            *_SIGNS, *_STREET, "dateDebut", "nomenclatureActivitePrincipaleEtablissement",
            "activitePrincipaleNAF25Etablissement",
        ],
    ),
    "StockUniteLegale": (
        [
            "categorieJuridiqueUniteLegale", "siren", "statutDiffusionUniteLegale", "etatAdministratifUniteLegale",
            "denominationUniteLegale", "nomUniteLegale", "prenomUsuelUniteLegale",
        ],
        [
            *_TRADE_NAMES, "nomUsageUniteLegale", "prenom1UniteLegale", "activitePrincipaleUniteLegale",
            "trancheEffectifsUniteLegale", "dateCreationUniteLegale",
        ],
    ),
}  # fmt: skip
_DIGITS = {"siren": 9, "siret": 14}
_BOTH = "give both StockEtablissement and StockUniteLegale, once each"
_FEWEST_MISSING, _MOST_MISSING_SHARE = 1000, 0.02


def _open(path: Path, scratch: Path) -> tuple[str, pl.LazyFrame]:
    """Which of the two files this is, and its rows as they are stored."""
    plain = unpacked(path, scratch)
    found = columns_of(plain)
    kind = next((kind for kind, (needed, _) in _COLUMNS.items() if needed[0] in found), None)
    if kind is None:
        raise BadDataError(f"{path.name} is not of the expected shape: it has no column siret or categorieJuridique…")
    needed, optional = _COLUMNS[kind]
    require_columns(path, found, needed)
    columns = [name for name in (*needed, *optional) if name in found]
    if not (is_parquet(plain) and pl.read_parquet_schema(plain)["siren"] == pl.String):
        report(f"sirene: reading {path.name}")
        # As Parquet, so that a slice skips the rest. A file that went through a spreadsheet has lost leading zeros.
        identifiers = (pl.col(name).str.zfill(digits) for name, digits in _DIGITS.items() if name in columns)
        table = scan_table(plain, scratch, columns).with_columns(identifiers)
        table.sink_parquet(scratch / kind, compression="lz4", row_group_size=100_000)
        if plain != path:
            plain.unlink()
        plain = scratch / kind
    return kind, pl.scan_parquet(plain, glob=False, hive_partitioning=False).select(columns)


def _joined(parts: Sequence[str | pl.Expr], separator: str) -> pl.Expr:
    return pl.concat_str(parts, separator=separator, ignore_nulls=True)


def _cleaned(kind: str, rows: pl.DataFrame) -> pl.LazyFrame:
    """Text throughout, null where empty or masked."""
    rows = rows.cast(pl.String)
    cells = (pl.when(~pl.col(name).is_in(["", "[ND]"])).then(name).alias(name) for name in rows.columns)
    absent = (pl.lit(None, pl.String).alias(name) for name in _COLUMNS[kind][1] if name not in rows.columns)
    return rows.lazy().with_columns(*cells, *absent)


def _records(establishments: pl.DataFrame, units: pl.DataFrame) -> pl.DataFrame:
    """The stored fields of `Establishment`, and `naf25`."""
    first_name = pl.coalesce("prenomUsuelUniteLegale", "prenom1UniteLegale")
    surname, birth_surname = pl.coalesce("nomUsageUniteLegale", "nomUniteLegale"), pl.col("nomUniteLegale")
    created, state = pl.col("dateCreationUniteLegale").str.head(10), pl.col("etatAdministratifEtablissement")
    statuses = pl.col("statutDiffusionEtablissement", "statutDiffusionUniteLegale")
    rows = _cleaned("StockEtablissement", establishments).filter(pl.col("siret").str.contains(r"^[0-9]{14}$"))
    rows = rows.join(_cleaned("StockUniteLegale", units).unique("siren"), "siren").select(
        "siret",
        state=state,
        diffusion=pl.when(pl.any_horizontal(statuses.fill_null("O") != "O")).then(pl.lit("P")),
        head_office=pl.when(pl.col("etablissementSiege").str.to_lowercase() == "true").then(pl.lit("1")),
        closed_on=pl.when(state == "F").then(pl.col("dateDebut").str.head(10)),
        signs=_joined(_SIGNS, "|"),
        street=_joined(_STREET, " "),
        postcode="codePostalEtablissement",
        town="libelleCommuneEtablissement",
        commune="codeCommuneEtablissement",
        naf="activitePrincipaleEtablissement",
        naf_edition="nomenclatureActivitePrincipaleEtablissement",
        legal_name=pl.coalesce("denominationUniteLegale", _joined([first_name, surname], " ")),
        birth_name=pl.when(surname != birth_surname).then(first_name + " " + birth_surname),
        trade_names=_joined(_TRADE_NAMES, "|"),
        category=pl.when(birth_surname.is_not_null() & pl.col("denominationUniteLegale").is_null())
        .then(pl.lit(SOLE_TRADER))
        .otherwise("categorieJuridiqueUniteLegale"),
        company_state="etatAdministratifUniteLegale",
        company_naf="activitePrincipaleUniteLegale",
        headcount="trancheEffectifsUniteLegale",
        created_on=pl.when(created != UNKNOWN_DATE).then(created),
        naf25="activitePrincipaleNAF25Etablissement",
    )
    free_text = pl.col("signs", "street", "town", "legal_name", "birth_name", "trade_names")
    return rows.fill_null("").with_columns(free_text.str.replace_all(r"[\x00-\x1f]+", " ")).sort("siret").collect()


def _check_same_extent(tables: dict[str, pl.LazyFrame]) -> None:
    """The files are in SIREN order, so one cut between two lines ends before the other does."""
    sirens = {kind: table.select("siren") for kind, table in tables.items()}
    for kind, other in zip(sirens, reversed(sirens), strict=True):
        last = sirens[kind].max().collect(engine="streaming").item()
        if last is None:
            raise BadDataError(f"{kind} is empty: it has no row")
        counts = sirens[other].select(beyond=(pl.col("siren") > last).sum(), total=pl.len())
        beyond, total = counts.collect(engine="streaming").row(0)
        if beyond > max(_FEWEST_MISSING, total * _MOST_MISSING_SHARE):
            raise BadDataError(f"{kind} looks truncated: it stops at SIREN {last}, {beyond:,} rows before {other}")


def slices(files: Sequence[Path], scratch: Path, slice_rows: int = 500_000) -> Iterator[pl.DataFrame]:
    """Every establishment with its company, in SIRET order."""
    tables = dict(_open(path, scratch) for path in files)
    if missing := _COLUMNS.keys() - tables.keys():
        raise BadDataError(f"{' and '.join(sorted(missing))} is missing: {_BOTH}")
    if len(files) > len(tables):
        raise BadDataError(f"there are {len(files)} files: {_BOTH}")
    _check_same_extent(tables)
    establishments, units = tables["StockEtablissement"], tables["StockUniteLegale"]
    heads = establishments.group_by(pl.col("siren").str.head(5)).len().drop_nulls().collect(engine="streaming")
    heads = heads.sort("siren").filter((pl.col("len").cum_sum() // slice_rows).is_first_distinct())
    starts = heads["siren"].to_list()
    for done, (start, end) in enumerate(zip(starts, [*starts[1:], "~"], strict=True)):
        report("sirene: establishments", done, len(starts))
        within = pl.col("siren").is_between(pl.lit(start), pl.lit(end), closed="left")
        yield _records(establishments.filter(within).collect(), units.filter(within).collect())
