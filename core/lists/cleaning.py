"""From the user's cells to the values that stages work on."""

from collections.abc import Callable

import polars as pl

from ...schemas.columns import INPUT_COLUMNS
from .addresses import UNKNOWN_COUNTRY, countries, is_same_town, place_in, postcodes
from .cells import as_text, is_empty, narrowed, without_markup
from .column_matching import PLACE
from .contacts import email_addresses, phone_numbers
from .footers import footer_start, is_total
from .identifiers import identifiers
from .notices import about_lines
from .sheet import IDENTIFYING_COLUMNS, Sheet
from .sites import site_urls

IS_USABLE = pl.any_horizontal(pl.col(IDENTIFYING_COLUMNS).is_not_null())
_PLAIN_TEXT = ("nom", "enseigne", "adresse", "ville", PLACE)


def clean(sheet: Sheet, sources: dict[str, list[str]]) -> tuple[pl.DataFrame, list[str]]:
    """The companies, and notices about the cells that could not be used. `sources` has each column's headers."""
    typed = _typed_cells(sheet.table, sources)
    is_sum = is_total(sheet.table, typed) & (sheet.table.width > 1)
    is_footer = pl.int_range(typed.height, eager=True) >= footer_start(sheet.table, sheet.lines)
    if is_sum.any() or is_footer.any():
        typed = typed.select(pl.when(~is_sum & ~is_footer).then(pl.all()).name.keep())
    siren, siret = identifiers(typed["siren"]), identifiers(typed["siret"])
    country = countries(typed["pays"])

    def first_read(column: str, read: Callable[[pl.Series], pl.Series]) -> pl.Series:
        """The first header may hold a label, and the next one its link."""
        values = read(typed[column])
        for header in sources.get(column, [])[1:]:
            values = values.fill_null(read(_text(sheet.table[header], column)))
        return values

    companies = typed.with_columns(
        *_siren_and_siret(siren["digits"], siret["digits"]),
        nom=pl.when(pl.col("nom").str.contains(r"[\p{L}\p{N}]")).then("nom"),
        site_web=first_read("site_web", site_urls),
        email=first_read("email", email_addresses),
        telephone=first_read("telephone", lambda cells: phone_numbers(cells, country)),
        pays=country,
    ).with_columns(code_postal=postcodes(pl.col("code_postal"), pl.col("pays")))

    def unread(column: str) -> pl.Series:
        return typed[column].is_not_null() & companies[column].is_null()

    def malformed(column: str, read: pl.DataFrame) -> pl.Series:
        return typed[column].is_not_null() & read["digits"].is_null() & ~read["ruined"]

    remarks = {
        "SIRETs or SIRENs ruined by scientific notation are ignored, and those rows are looked up by name": (
            siren["ruined"] | siret["ruined"]
        ),
        "SIRETs or SIRENs that are not 14 or 9 digits are ignored": malformed("siren", siren)
        | malformed("siret", siret),
        "Where the SIREN is not the start of the SIRET, the SIRET is used": (
            siren["digits"].str.head(9) != companies["siren"]
        ),
        "Sites that are not web addresses are ignored, and left as typed": unread("site_web"),
        "E-mails that are not addresses are ignored, and left as typed": unread("email"),
        "Phones that are not numbers are ignored, and left as typed": unread("telephone"),
        "Postcodes that are not French are ignored: add a pays column for other countries": unread("code_postal"),
        "Rows whose country is not recognised are treated as foreign": companies["pays"] == UNKNOWN_COUNTRY,
        "Rows that only say Total are taken for sums, not companies: give a town to look one up": is_sum,
        "The rows at the foot are taken for a report's footer, not companies": is_footer,
        "Rows with no usable name, identifier or site pass through untouched": (
            ~companies.select(IS_USABLE).to_series()
            & typed.select(pl.any_horizontal(pl.all().is_not_null())).to_series()
        ),
    }
    notices = [notice for remark, rows in remarks.items() for notice in about_lines(remark, sheet.lines.filter(rows))]
    return _with_place(companies, typed["code_postal"]).drop(PLACE, strict=False), notices


def _typed_cells(table: pl.DataFrame, sources: dict[str, list[str]]) -> pl.DataFrame:
    """The columns that we know, each on one line with single spaces, null where empty."""
    # Lists pasted end to end repeat their header.
    repeats = (as_text(table[headers[0]]).eq_missing(headers[0]) for headers in sources.values())
    is_header = pl.select(pl.all_horizontal(map(pl.lit, repeats))).to_series()
    texts = pl.select(
        pl.when(~is_header).then(pl.coalesce(_text(table[header], column) for header in headers)).alias(column)
        for column, headers in sources.items()
    )
    missing = {column: pl.lit(None, pl.String) for column in INPUT_COLUMNS if column not in sources}
    return texts.with_columns(**missing).select(list(dict.fromkeys((*INPUT_COLUMNS, *sources))))


def _text(cells: pl.Series, column: str) -> pl.Series:
    text = narrowed(as_text(cells))
    text = _one_line(without_markup(text) if column in _PLAIN_TEXT else text, column)
    return text.to_frame("cell").select(pl.when(~is_empty(pl.col("cell"), column)).then("cell")).to_series()


def _one_line(text: pl.Series, column: str) -> pl.Series:
    untidy = text.str.contains(r"[’\p{Cc}\p{Cf}\p{M}\s--\x20]|  |^ | $").arg_true()
    if untidy.is_empty():
        return text
    cells = text.gather(untidy).str.replace_all(r"\p{Cf}", "").str.strip_chars().str.normalize("NFC")
    cells = cells.str.replace_all("’", "'", literal=True)
    if column in ("adresse", "email", "telephone"):
        cells = cells.str.replace_all(r"[\s,]*[\r\n]\s*", ", ")
    return text.clone().scatter(untidy, cells.str.replace_all(r"[\s\p{Cc}]+", " ").str.strip_chars())


def _siren_and_siret(from_siren: pl.Series, from_siret: pl.Series) -> tuple[pl.Expr, pl.Expr]:
    """Either column may hold either number."""
    numbers = pl.lit(from_siret), pl.lit(from_siren)
    siret = pl.coalesce(pl.when(number.str.len_bytes() == 14).then(number) for number in numbers)
    return pl.coalesce(siret, *numbers).str.head(9).alias("siren"), siret.alias("siret")


def _with_place(companies: pl.DataFrame, typed_postcodes: pl.Series) -> pl.DataFrame:
    """A town or postcode that is missing is often in the other's cell, or in the address."""
    postcode, town = pl.col("code_postal"), pl.col("ville")
    sources = {
        PLACE: pl.col(PLACE) if PLACE in companies else pl.lit(None, pl.String),
        "ville": pl.when(town.str.contains(r"[0-9]{3}")).then(town),
        "code_postal": pl.when(town.is_null(), typed_postcodes.str.contains(r" \p{L}")).then(typed_postcodes),
        "adresse": pl.when(town.is_null() | postcode.is_null()).then("adresse"),
    }
    for column, source in sources.items():
        texts = companies.select(source).to_series()
        if not texts.count():
            continue
        place = place_in(texts, companies["pays"])
        new_postcode, new_town = pl.lit(place["code_postal"]), pl.lit(place["ville"])
        if column == PLACE:  # some of its cells may hold a town alone
            new_town = new_town.fill_null(pl.when(pl.lit(texts).str.contains("^[^0-9,]+$")).then(pl.lit(texts)))
        if column == "ville":
            companies = companies.with_columns(ville=pl.coalesce(new_town, town))
        # Half of one place is never completed with half of another.
        same_town = is_same_town(town, pl.when(town.is_not_null()).then(new_town))
        agrees = companies.select((postcode == new_postcode).fill_null(same_town).fill_null(True)).to_series()
        companies = companies.with_columns(
            postcode.fill_null(pl.when(agrees).then(new_postcode)), town.fill_null(pl.when(agrees).then(new_town))
        )
    return companies
