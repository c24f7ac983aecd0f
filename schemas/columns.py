"""The columns that users rely on."""

from siteproof.schemas.records import Company

INPUT_COLUMNS = (
    "nom", "enseigne", "ville", "code_postal", "adresse", "siren", "siret", "site_web", "email", "telephone", "pays",
)  # fmt: skip
COMPANY_COLUMNS: tuple[str, ...] = Company.__struct_fields__
INTERNAL_COLUMNS = ("code_commune", "other_names", "site_hints")

# In running order.
STAGE_COLUMNS: dict[str, tuple[str, ...]] = {
    "sirene": (
        "siren", "siret", "nom_legal", "enseigne", "naf", "effectif", "date_creation", "etat", "adresse",
        "code_postal", "ville",
    ),
    "opendata": ("site_web", "email", "telephone"),
    "site_finder": ("site_web",),
    "emails": ("email", "emails", "email_type", "email_source"),
    "phones": ("telephone",),
    "presence": ("presence",),
    "socials": (
        "social_facebook", "social_instagram", "social_linkedin", "social_twitter", "social_tiktok", "social_youtube",
    ),
    "legal_mentions": (
        "siren_site", "raison_sociale", "forme_juridique", "capital_social", "rcs", "tva_intracom", "adresse_postale",
        "dirigeant", "hebergeur",
    ),
    "techstack": (
        "tech_cms", "tech_booking", "tech_chat", "tech_analytics", "tech_ads_pixels", "tech_forms", "tech_consent",
        "site_builder",
    ),
    "pricing": ("price_amount", "price_currency", "price_period", "price_confidence"),
}  # fmt: skip
OPT_IN_STAGES = ("pricing",)
DEFAULT_STAGES = tuple(name for name in STAGE_COLUMNS if name not in OPT_IN_STAGES)


def match_column(stage: str) -> str:
    return f"{stage}_match"


def output_columns(stages: tuple[str, ...]) -> list[str]:
    """What these stages write to the user's file, in order."""
    return list(dict.fromkeys(name for stage in stages for name in (*STAGE_COLUMNS[stage], match_column(stage))))
