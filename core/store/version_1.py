"""Reading the rows of runs that were stored in format 1."""

import polars as pl

from ...schemas.columns import output_columns
from ...schemas.stages import READERS

_COLUMNS = """
    siren siret nom_legal enseigne naf effectif date_creation etat adresse code_postal ville site_web email emails
    email_type email_source telephone presence social_facebook social_instagram social_linkedin social_twitter
    social_tiktok social_youtube siren_site raison_sociale forme_juridique capital_social rcs tva_intracom
    adresse_postale dirigeant hebergeur tech_cms tech_booking tech_chat tech_analytics tech_ads_pixels tech_forms
    tech_consent site_builder price_amount price_currency price_period price_confidence"""
# Columns that it lacks, and the column that then served for each.
STOOD_FOR = {"finding_site_finder": f"finding_{READERS}", "listed_id": "company_id"}


def columns_of(stages: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(name for name in output_columns(stages) if name in _COLUMNS.split() or name.endswith("_match"))


def upgraded(rows: pl.LazyFrame, schema: dict[str, pl.DataType]) -> pl.LazyFrame:
    """With every column of `schema`."""
    present = rows.collect_schema()
    return rows.with_columns(
        (pl.col(STOOD_FOR[name]) if STOOD_FOR.get(name, "") in present else pl.lit(None, kind)).alias(name)
        for name, kind in schema.items()
        if name not in present
    )
